#pragma once

#include <functional>

#include "generator/gen/context.h"

namespace warpdiff::gen {

// A condition, and the convergence in the branches that it leads to.
struct Test {
  Expr condition;
  Convergence convergence;
};
Test any_test(Context& context);

// An `if` with random statements in one arm or both.
void add_branch(Context& context, Expr condition, const Convergence& then_flow, const Convergence& else_flow);
// An `if` on a divergent condition around what `fill` adds.
void add_under(Context& context, Expr condition, const std::function<void()>& fill);
// The same on a random condition, or else with no `if`.
void add_maybe_under_condition(Context& context, const std::function<void()>& fill);
// An `if` that ends in a break or continue, where one is possible.
bool can_jump(const Context& context);
void add_jump(Context& context);
// An `if` that ends in a return.
void add_return(Context& context, Expr condition, const Convergence& convergence);
// A loop that the whole block runs together around what `fill` adds.
void add_uniform_loop(Context& context, const std::function<void()>& fill);
bool can_loop(const Context& context);

// Gets the loop's counter.
using LoopBody = std::function<void(const Expr&)>;
// Completes `loop`, whose counter stays in [0, bound), with what `fill` adds. Nothing in it jumps out.
// A stride must be the size of the grid.
void add_counted_loop(Context& context, Loop loop, uint32_t bound, const LoopBody& fill);
// for (i = thread; i < extent; i += block size)
void add_strided_loop(Context& context, uint32_t extent, Loop::Form form, const LoopBody& fill);

}  // namespace warpdiff::gen
