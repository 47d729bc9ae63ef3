#pragma once

#include <functional>
#include <span>

#include "generator/gen/context.h"

namespace warpdiff::gen {

// One way to add statements to the innermost block.
struct Rule {
  std::string_view name;
  Feature feature;  // It always shows in what the rule adds.
  int weight;
  int size;  // The room that it needs, in statements.
  bool (*applies)(const Context&);
  void (*build)(Context&);
};

inline bool always(const Context&) { return true; }
inline bool in_kernel(const Context& context) { return context.frame.is_kernel; }
inline bool in_whole_block(const Context& context) { return context.frame.convergence.whole_block; }
inline bool in_whole_warps(const Context& context) { return context.frame.convergence.whole_warps; }
inline bool may_run_again(const Context& context) { return !context.frame.is_kernel || context.frame.repeats > 1; }
inline bool can_nest(const Context& context) { return context.frame.depth < 5; }

std::span<const Rule> assignment_rules();
std::span<const Rule> control_rules();
std::span<const Rule> loop_rules();
std::span<const Rule> function_rules();
std::span<const Rule> shared_rules();
std::span<const Rule> atomic_rules();
std::span<const Rule> table_rules();
std::span<const Rule> aggregate_rules();
std::span<const Rule> pointer_rules();
std::span<const Rule> warp_rules();
std::span<const Rule> child_rules();
std::span<const Rule> access_rules();
std::span<const Rule> assumption_rules();
std::span<const Rule> copy_rules();
std::span<const Rule> message_rules();
std::span<const Rule> matrix_rules();
std::span<const Rule> cluster_rules();
std::span<const Rule> spelling_rules();

// Keeps the rules of a feature from applying until the end of the C++ scope.
[[nodiscard]] Temporarily<FeatureSet> without(Context& context, Feature feature);

// Applies rules until about `count` statements have been added, and at least one rule.
void add_statements(Context& context, int count);
// Adds something that has the feature, at the top level of the kernel while the whole block is there.
void show_feature(Context& context, Feature feature);
// How many statements an inner block may take.
int inner_size(Context& context);

// The block that `fill` adds to. Objects introduced in it end with it, and values not yet used pass to outer ones.
Block nested(Context& context, Convergence convergence, const std::function<void()>& fill);
Block nested_statements(Context& context, Convergence convergence, int count);
// Likewise ends the objects of statements that `fill` adds to the innermost block itself.
void add_scoped(Context& context, const std::function<void()>& fill);
// Adds the statements of a nested block to the innermost one.
void splice(Context& context, Block block);

}  // namespace warpdiff::gen
