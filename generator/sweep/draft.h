#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "generator/ir/build.h"
#include "generator/rng.h"
#include "generator/sweep/junctions.h"

namespace warpdiff {

inline constexpr Shape kSweepShape = {.blocks = 32, .block = {128, 1, 1}};

// What the operands of a row are, other than the one that carries the chain.
enum class Sides : uint8_t { kRunTime, kRepeated, kConstant };
inline constexpr uint64_t kSideKinds = 3;

// Of operations. Each gives way to its first operand, so that the rest of a kernel is still tested.
using FamiliesLeftOut = std::set<std::string, std::less<>>;

// A kernel of chains while it is written.
class Draft {
 public:
  Draft(uint64_t seed, const FeatureSet& allowed, FamiliesLeftOut left_out)
      : rng(seed), allowed(allowed), left_out_(std::move(left_out)) {}

  // One of a few slots that all chains share, each in turn, so that the operands of one chain differ. An output may
  // alias an input, so every chain loads afresh and no subexpression gets a second user.
  Expr input(Scalar type);
  // From now on, each input is the same in all threads of a block. ptxas has other instructions for such values.
  void use_uniform_inputs();
  [[nodiscard]] bool has_uniform_inputs() const { return has_uniform_inputs_; }
  // The row on these values, each converted and guarded as its operand needs.
  Expr apply(const Op& op, std::vector<Expr> values);
  // The operands of the socket's row, with `value` in the socket. A repeated side is one of `earlier`.
  std::vector<Expr> around(const Socket& socket, const Expr& value, Sides sides, const std::vector<Expr>& earlier);
  Expr new_local(std::string_view prefix, Scalar type);
  Expr local_holding(Expr value);
  // Without its body. It makes a few trips, or none, up or down; `run_time` gives an i32 for a bound that varies.
  Loop counted_loop(const Expr& counter, const std::function<Expr()>& run_time);
  void add(Stmt stmt) { program.kernel.body.push_back(std::move(stmt)); }
  void store(Expr value) { add(store_to_new_output(program, std::move(value))); }
  Program finish() &&;

  Rng rng;
  FeatureSet allowed;
  Program program = {.shape = kSweepShape};

 private:
  struct Slots {
    std::vector<Expr> places;
    size_t taken = 0;
  };

  Expr new_uniform_input(Scalar type, uint32_t slot);

  FamiliesLeftOut left_out_;
  bool has_uniform_inputs_ = false;
  std::map<Scalar, Slots> inputs_;
};

}  // namespace warpdiff
