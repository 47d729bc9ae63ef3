#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "generator/interp/family.h"
#include "generator/interp/fuel.h"
#include "generator/interp/races.h"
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

// A global variable, or the parameters or the locals of one call. It holds the copies of all lanes.
struct Object {
  Word* words = nullptr;
  uint8_t* initialised = nullptr;  // One flag a word; null if they all are from the start.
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

  [[nodiscard]] size_t index(uint32_t cell, Lane lane) const { return cell * cell_stride + lane * lane_stride; }
};

// All storage of a run, with the checks that an access needs. `where` is the expression to blame.
class Memory {
 public:
  Memory(const Program& program, Scratch& scratch, Fuel& fuel);
  // A child grid's: the kernel's global and constant memory, and shared memory of its own.
  Memory(Memory& kernel, Lane width, Scratch& scratch, const Origin& origin);

  void start_block(uint32_t block);
  [[nodiscard]] Outputs outputs() const;
  RaceDetector& races() { return races_; }
  // The access of an atomic whose result is dropped, numbered alike in all grids.
  Access access_of(const AtomicOp& op, Word first, Word second) {
    return (kernel_ != nullptr ? kernel_->races_ : races_).access_of(op, first, second);
  }

  static uint32_t object_of_global(size_t position) { return static_cast<uint32_t>(position) + 1; }
  [[nodiscard]] const Object& object(Address address) const { return objects_[address.object]; }

  // `words` has the block's width for each cell. Numbers are consecutive, and not used again within the block.
  uint32_t add_parameters(Word* words);
  uint32_t add_locals(uint32_t cells);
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

  Word& atomic_cell(Address address, Lane lane, Access access, const Expr* where);

 private:
  struct Global {
    std::vector<Word> words;
    std::vector<uint8_t> initialised;
    std::vector<uint32_t> locations;
    std::vector<History> histories;
    std::vector<History> child_histories;  // Of the child that is running.
    std::vector<FamilyHistory> family_histories;
  };

  void add_global(const Variable& variable);
  uint32_t add_object(const Object& object);
  void record(const Object& object, uint32_t cell, Lane lane, Access access, const Expr* where) const;
  [[nodiscard]] bool admit_among_grids(FamilyHistory& history, Access access) const;
  Word& initialised_cell(const Object& object, uint32_t cell, Lane lane, Access access, const Expr* where) const;
  Values load_column(const Object& object, uint32_t cell, const Lanes& lanes, const Expr* where);
  void store_column(const Object& object, uint32_t cell, Values values, const Lanes& lanes) const;

  const Program& program_;
  Scratch& scratch_;
  Fuel& fuel_;
  Lane width_;
  Memory* kernel_ = nullptr;  // Only in a child, as is `origin_`.
  Origin origin_;
  RaceDetector own_races_;
  RaceDetector child_races_;  // One for all children, so that none mistakes an earlier one's history for its own.
  RaceDetector& races_ = kernel_ != nullptr ? kernel_->child_races_ : own_races_;
  std::vector<Global> globals_;
  std::vector<Object> objects_;  // What null points to, the globals, then the calls of this block.
};

}  // namespace warpdiff::interp
