#pragma once

#include <span>
#include <string_view>

#include "generator/mutate/context.h"

namespace warpdiff::mutation {

// Changes the program at or around the position. False, with the code unchanged, if it does not apply there.
using Edit = bool(MutationContext&, const ProgramPoint&);

struct Mutator {
  enum class Level : uint8_t { kSite, kStatement };  // Only the first leaves positions as they are.
  enum class Growth : uint8_t { kShrinks, kLevel, kGrows };
  std::string_view name;
  Level level;
  Growth growth;
  int weight;  // Among those of its level.
  bool keeps_meaning;
  Edit* edit;
};

std::span<const Mutator> all_mutators();

// At a random position where it applies. False if there is none.
bool apply_somewhere(MutationContext& mutation, const Mutator& mutator);

// operations.cpp
Edit change_operation, change_to_relative, change_sign, change_width, retype_tree, change_constant, change_operand,
    swap_operands, insert_operation, delete_operation, regrow_tree, splice_tree;
// statements.cpp
Edit insert_statements, add_output, delete_statement, cut_tail, retype_variable, wrap_in_branch, wrap_in_loop,
    wrap_in_lambda, unwrap, split_expression, merge_expression;
// splice.cpp
Edit splice_statements, splice_kernel;
// loops.cpp
Edit change_loop_form, change_unrolling, write_out_loop;
// calls.cpp
Edit change_inlining, wrap_in_call, inline_call;
// spaces.cpp
Edit move_table, move_to_memory, move_to_register, change_register_limit;
// dead_code.cpp
Edit add_dead_arm, add_dead_return, add_unused_product, remove_dead_arm, remove_unused_code;

}  // namespace warpdiff::mutation
