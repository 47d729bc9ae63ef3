#include "generator/mutate/mutators.h"

#include <numeric>

namespace warpdiff::mutation {
namespace {

using enum Mutator::Level;
using enum Mutator::Growth;

constexpr bool kKeeps = true;
constexpr bool kChanges = false;

constexpr auto kMutators = std::to_array<Mutator>({
    {"change_operation", kSite, kLevel, 30, kChanges, change_operation},
    {"change_to_relative", kSite, kLevel, 8, kChanges, change_to_relative},
    {"change_sign", kSite, kLevel, 5, kChanges, change_sign},
    {"change_width", kSite, kLevel, 5, kChanges, change_width},
    {"retype_tree", kSite, kLevel, 4, kChanges, retype_tree},
    {"change_constant", kSite, kLevel, 8, kChanges, change_constant},
    {"change_operand", kSite, kLevel, 6, kChanges, change_operand},
    {"swap_operands", kSite, kLevel, 3, kChanges, swap_operands},
    {"insert_operation", kSite, kGrows, 16, kChanges, insert_operation},
    {"delete_operation", kSite, kShrinks, 16, kChanges, delete_operation},
    {"regrow_tree", kSite, kLevel, 8, kChanges, regrow_tree},
    {"splice_tree", kSite, kGrows, 2, kChanges, splice_tree},

    {"insert_statements", kStatement, kGrows, 30, kChanges, insert_statements},
    {"add_output", kStatement, kGrows, 2, kChanges, add_output},
    {"splice_statements", kStatement, kGrows, 2, kChanges, splice_statements},
    {"splice_kernel", kStatement, kGrows, 1, kChanges, splice_kernel},
    {"delete_statement", kStatement, kShrinks, 20, kChanges, delete_statement},
    {"cut_tail", kStatement, kShrinks, 4, kChanges, cut_tail},
    {"retype_variable", kStatement, kLevel, 8, kChanges, retype_variable},
    {"wrap_in_branch", kStatement, kGrows, 5, kChanges, wrap_in_branch},
    {"wrap_in_loop", kStatement, kGrows, 3, kChanges, wrap_in_loop},
    {"unwrap", kStatement, kShrinks, 6, kChanges, unwrap},
    {"change_loop_form", kStatement, kLevel, 3, kChanges, change_loop_form},

    {"wrap_in_lambda", kStatement, kGrows, 1, kKeeps, wrap_in_lambda},
    {"wrap_in_call", kStatement, kGrows, 3, kKeeps, wrap_in_call},
    {"inline_call", kStatement, kLevel, 3, kKeeps, inline_call},
    {"change_inlining", kStatement, kLevel, 4, kKeeps, change_inlining},
    {"move_table", kStatement, kLevel, 3, kKeeps, move_table},
    {"move_to_memory", kStatement, kLevel, 2, kKeeps, move_to_memory},
    {"move_to_register", kStatement, kLevel, 5, kKeeps, move_to_register},
    {"change_register_limit", kStatement, kLevel, 1, kKeeps, change_register_limit},
    {"add_dead_arm", kStatement, kGrows, 2, kKeeps, add_dead_arm},
    {"add_dead_return", kStatement, kGrows, 1, kKeeps, add_dead_return},
    {"add_unused_product", kStatement, kGrows, 1, kKeeps, add_unused_product},
    {"remove_dead_arm", kStatement, kShrinks, 4, kKeeps, remove_dead_arm},
    {"remove_unused_code", kStatement, kShrinks, 1, kKeeps, remove_unused_code},
    {"split_expression", kStatement, kGrows, 3, kKeeps, split_expression},
    {"merge_expression", kStatement, kShrinks, 4, kKeeps, merge_expression},
    {"change_unrolling", kStatement, kLevel, 3, kKeeps, change_unrolling},
    {"write_out_loop", kStatement, kGrows, 1, kKeeps, write_out_loop},
});

}  // namespace

std::span<const Mutator> all_mutators() { return kMutators; }

bool apply_somewhere(MutationContext& mutation, const Mutator& mutator) {
  const std::vector<ProgramPoint>& positions = mutation.positions();
  std::vector<size_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  mutation.rng().shuffle(order);
  const bool applied = std::ranges::any_of(order, [&](size_t at) { return mutator.edit(mutation, positions[at]); });
  if (applied && mutator.level == kStatement) mutation.survey_again();
  return applied;
}

}  // namespace warpdiff::mutation
