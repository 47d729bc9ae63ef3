#pragma once

#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "generator/interp/family.h"
#include "generator/interp/fuel.h"
#include "generator/interp/races.h"
#include "generator/interp/resolve.h"
#include "generator/interp/scratch.h"
#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff::interp {

inline constexpr int kCellBits = 19;
inline constexpr int kObjectBits = 15;

// A place or a pointer. It fits a word, so a pointer is stored like any scalar; zero is the null pointer.
struct Address {
  Word cell : kCellBits = 0;
  Word reach : kCellBits = 0;  // An index must be below this: an array's extent, or the elements from here to its end.
  Word owner : 10 = 0;         // The lane that made the pointer.
  Word is_cluster_mapped : 1 = 0;
  Word object : kObjectBits = 0;
};

inline Address to_address(Word word) { return std::bit_cast<Address>(word); }
inline Word to_word(Address address) { return std::bit_cast<Word>(address); }

inline constexpr uint8_t kHoldsMbarrier = 2;

// A global variable, or the parameters or the locals of one call. It holds the copies of all lanes.
struct Object {
  Word* words = nullptr;
  uint8_t* initialised = nullptr;  // A flag a word, or kHoldsMbarrier. Null if all are set from the start.
  size_t cell_stride = 1;
  size_t lane_stride = 0;           // Zero if the lanes have one copy between them.
  std::optional<Space> space = {};  // None where the compiler may choose.
  bool is_alive = true;
  bool is_read_only = false;
  bool is_private = false;  // A pointer to it serves only the thread that made it.
  // Where threads can race: for each cell, its location's place in `histories`.
  const uint32_t* locations = nullptr;
  History* histories = nullptr;
  FamilyHistory* family_histories = nullptr;  // Likewise, in global memory if the program has children.

  std::span<const AlignedArray> aligned_arrays = {};

  [[nodiscard]] size_t index(uint32_t cell, Lane lane) const { return cell * cell_stride + lane * lane_stride; }
};

// The storage that one block sees, with the checks that an access needs. `where` is the expression to blame.
class Memory {
 public:
  Memory(const Program& program, Scratch& scratch, Fuel& fuel, RaceDetector& races);
  // The global and constant memory of the kernel's first block, with shared memory of its own: for the block of that
  // rank in the cluster or, with an origin, for a child grid.
  Memory(Memory& first, Lane width, Scratch& scratch, RaceDetector& races, uint32_t rank, std::optional<Origin> origin);

  void start_block(uint32_t block);
  // Its shared memory must outlive all that other blocks and copies do with it.
  void end_block();
  [[nodiscard]] Outputs outputs() const;

  RaceDetector& races() { return races_; }
  // The block's start and end count as writes of this, and what reaches it from outside as reads.
  History& presence() { return presence_; }
  [[nodiscard]] Lane width() const { return width_; }
  [[nodiscard]] Thread thread_of(Lane lane) const { return first_thread_ + lane; }
  [[nodiscard]] bool is_own_thread(Thread thread) const { return thread - first_thread_ < width_; }

  static uint32_t object_of_global(size_t position) { return static_cast<uint32_t>(position) + 1; }
  [[nodiscard]] const Object& object(Address address) const { return objects_[address.object]; }

  // `words` has the block's width for each cell. Numbers are consecutive, and not used again within the block.
  uint32_t add_parameters(Word* words);
  uint32_t add_locals(const Routine& routine);
  void end_life(uint32_t object) { objects_[object].is_alive = false; }

  // The object that the lane may reach through this pointer.
  const Object& follow(Address pointer, Lane lane, const Expr* where) const {
    const Object& target = object(pointer);
    if (!target.is_alive) refuse(lane, "null or dangling pointer", where);
    if (target.is_private && pointer.owner != lane) refuse(lane, "pointer to another thread's memory", where);
    return target;
  }

  // Of the cell that is `offset` after each address.
  Values load(Values addresses, uint32_t offset, const Lanes& lanes, const Expr* where);
  void store(Values addresses, uint32_t offset, Values values, const Lanes& lanes, const Expr* where);

  // One cell of the lane's copy, as `thread` accesses it.
  Word& initialised_cell(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access,
                         const Expr* where) const;
  Word& written_cell(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access,
                     const Expr* where) const;
  void record(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access, const Expr* where) const;

 private:
  struct Global {
    std::vector<Word> words;
    std::vector<uint8_t> initialised;
    std::vector<uint32_t> locations;
    std::vector<History> histories;
    std::vector<History> child_histories;  // Of the child that is running.
    std::vector<FamilyHistory> family_histories;
    std::vector<AlignedArray> aligned;
  };

  void add_global(const Variable& variable);
  uint32_t add_object(const Object& object);

  [[nodiscard]] bool admit_among_grids(FamilyHistory& history, Access access) const;

  Values load_column(const Object& object, uint32_t cell, const Lanes& lanes, const Expr* where);
  void store_column(const Object& object, uint32_t cell, Values values, const Lanes& lanes) const;

  const Program& program_;
  Scratch& scratch_;
  Fuel& fuel_;
  Lane width_;
  RaceDetector& races_;
  Memory* first_ = this;  // It holds all but shared memory.
  Thread first_thread_ = 0;
  std::optional<Origin> origin_;
  History presence_;
  std::vector<Global> globals_;
  std::vector<Object> objects_;  // What null points to, the globals, then the calls of this block.
};

}  // namespace warpdiff::interp
