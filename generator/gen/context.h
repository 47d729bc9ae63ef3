#pragma once

#include <deque>
#include <map>
#include <utility>

#include "generator/gen/swarm.h"
#include "generator/ir/build.h"

// What generation knows at the point where it adds the next statement. Rules draw only on what is listed here, and
// that is why their programs have one answer. Arguments that draw random numbers go in braces, which order them.
namespace warpdiff::gen {

inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kWarpGroupSize = 128;
// How often one thread may run a statement.
inline constexpr int kMaxRepeats = 64;

// Which threads are known to arrive here together.
struct Convergence {
  bool whole_block = false;
  bool whole_warps = false;            // All 32 lanes, or none.
  std::optional<Expr> warp_mask = {};  // The lanes that arrive, if they are known.

  [[nodiscard]] bool is_divergent() const { return !warp_mask; }
  // The same lanes, but with no barriers, jumps or returns allowed.
  [[nodiscard]] Convergence within_warps() const { return {false, whole_warps, warp_mask}; }
};

// Initialised data that this thread may read without a race. For a pointer, the facts are about what it points to.
struct Object {
  Expr place;
  uint32_t extent = 0;  // The outermost one of an array.
  uint32_t reach = 0;   // How many elements a pointer may be used for.
  uint32_t bound = 0;   // If positive, the value lies in [0, bound).
  Spaces spaces = only(Space::kLocal);
  bool writable = false;
  bool addressable = true;
  bool uniform = false;   // The same in every thread of the block.
  bool common = false;    // Another thread of the block could read it through the same address.
  bool lasting = false;   // Outlives the function.
  bool movable = false;   // A pointer variable that may be pointed at any object before it in the list.
  bool observed = false;  // Writes to it matter without a read in this scope.
  bool hidden = false;    // Other threads may be writing it for now.
  bool unread = false;
  bool changed = false;    // In part or through a pointer, so that no one read is sure to see it.
  bool is_policy = false;  // Always hidden too.
  uint32_t alignment = 0;  // If positive, it has as many bytes, which may be viewed as any type.
  int written_at_depth = 0;
  int varied_bits = 64;  // See variety.h.
};

// Memory that all threads update with one atomic operation, and none reads.
struct Accumulator {
  Expr place;  // A scalar, an array or a pointer.
  Expr first;  // The first index that this thread uses.
  uint32_t count = 1;
  const IntrinsicRow* row = nullptr;
  std::vector<Expr> fixed_operands = {};  // For an operation that does not commute.
};

// Where a Jump can go.
struct Exit {
  enum class Kind : uint8_t { kLoop, kSwitch, kScope, kLambda };
  Kind kind;
  std::string label;
  // Nothing inside relies on threads staying together, so some may jump and others not. This is settled before the
  // body is written, since a late jump would make an early barrier divergent on the next trip.
  bool is_divergent = false;
};

// The function being written.
struct Frame {
  Function function;
  bool is_kernel = false;
  bool is_pure = false;
  // From here to its end nothing relies on threads staying together, so some may return.
  bool returns_diverge = false;
  bool in_lambda = false;
  Convergence convergence = {};
  std::deque<Object> objects = {};  // Innermost last. A deque keeps references valid.
  std::vector<Accumulator> accumulators = {};
  std::vector<Exit> exits = {};
  Object result = {};  // What a returned pointer promises.
  Block block = {};    // The innermost one, so far.
  int depth = 0;
  int call_depth = 0;
  int repeats = 1;       // How often one thread may get here.
  int most_repeats = 1;  // The largest of those in the function and its callees.
};

// A finished function and what it asks of its callers.
struct Callee {
  Function heading;                // Without locals or body.
  std::vector<Object> parameters;  // What it assumes about each argument.
  Object result = {};
  std::optional<Accumulator> accumulator = {};  // Its last parameter, beyond those above, points to one.
  bool is_pure = false;
  bool needs_whole_block = false;
  int repeats = 1;  // How often one call may run a statement.
};

struct Context {
  Rng rng;
  Swarm swarm;
  Program program = {};
  Frame frame = {};
  std::vector<Callee> callees = {};
  std::map<char, int> name_counts = {};
  uint64_t fill_seed = 0;
  int statements = 0;
  int statement_limit = 0;    // The count at which the innermost block is full.
  bool uniform_only = false;  // Expressions must be the same in every thread of the block.
  int index_depth = 0;
  Expr last_read = {};  // Reading it again at once would mostly fold away.
  bool used_idiom = false;
  bool is_large = false;
  bool in_child = false;  // Or in a function that one calls: other grids have a thread of this number too.

  [[nodiscard]] bool has(Feature feature) const { return swarm.has(feature); }
  [[nodiscard]] int room() const { return statement_limit - statements; }
  [[nodiscard]] uint32_t block_size() const { return program.shape.block_size(); }

  std::string new_name(char prefix) {
    std::string name = prefix + std::to_string(name_counts[prefix]++);
    return find_scalar(name) ? new_name(prefix) : name;
  }
  void append(Stmt stmt) {
    ++statements;
    frame.block.push_back(std::move(stmt));
  }
  void assign(Expr place, Expr value) { append({Assign{std::move(place), std::move(value)}}); }
  Expr declare_local(char prefix, Type type, bool is_volatile = false) {
    frame.function.locals.push_back({.name = new_name(prefix), .type = std::move(type), .is_volatile = is_volatile});
    return variable(frame.function.locals.back());
  }
  Expr declare_global(char prefix, Variable global) {
    global.name = new_name(prefix);
    return variable(program.globals.emplace_back(std::move(global)));
  }
  // Until the end of the innermost block.
  Object& introduce(Object object) {
    object.written_at_depth = frame.depth;
    return frame.objects.emplace_back(std::move(object));
  }
  // Draws only if the program has the feature.
  bool chance(Feature feature, int percent) { return has(feature) && rng.percent(percent); }
};

// Gives a variable another value until the end of the C++ scope.
template <typename T>
class Temporarily {
 public:
  Temporarily(T& target, T value) : target_(target), saved_(std::exchange(target, std::move(value))) {}
  ~Temporarily() { target_ = std::move(saved_); }
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;

 private:
  T& target_;
  T saved_;
};

}  // namespace warpdiff::gen
