#include "corpus/reduce/passes.h"

namespace warpdiff {
namespace {

constexpr auto kPasses = std::to_array<Pass>({
    // Few candidates, and most of a program often has nothing to do with the wrong output.
    {"remove_dead_code", Stage::kSlice, remove_dead_code},
    {"keep_some_outputs", Stage::kSlice, keep_some_outputs},

    // A few candidates for each statement.
    {"isolate_expressions", Stage::kCut, isolate_expressions},
    {"hoist_assigned_values", Stage::kCut, hoist_assigned_values},
    {"cut_kernel", Stage::kCut, cut_kernel},
    {"delete_statements", Stage::kCut, delete_statements},
    {"unwrap_statements", Stage::kCut, unwrap_statements},
    {"drop_protocols", Stage::kCut, drop_protocols},
    {"assign_inputs", Stage::kCut, assign_inputs},
    {"inline_calls", Stage::kCut, inline_calls},
    {"call_children", Stage::kCut, call_children},

    // A few for each expression.
    {"hoist_subexpressions", Stage::kSimplify, hoist_subexpressions},
    {"replace_by_inputs", Stage::kSimplify, replace_by_inputs},
    {"replace_by_operands", Stage::kSimplify, replace_by_operands},
    {"substitute_variables", Stage::kSimplify, substitute_variables},
    {"scalarise_memory", Stage::kSimplify, scalarise_memory},
    {"simplify_accesses", Stage::kSimplify, simplify_accesses},
    {"simplify_statements", Stage::kSimplify, simplify_statements},
    {"simplify_intrinsics", Stage::kSimplify, simplify_intrinsics},

    // Constants come after inputs because they invite folding, which hides most bugs. The rest mostly makes results
    // canonical.
    {"replace_by_constants", Stage::kPolish, replace_by_constants},
    {"replace_by_observed_values", Stage::kPolish, replace_by_observed_values},
    {"retype", Stage::kPolish, retype},
    {"simplify_operations", Stage::kPolish, simplify_operations},
    {"replace_by_negations", Stage::kPolish, replace_by_negations, true},
    {"replace_by_narrow_inputs", Stage::kPolish, replace_by_narrow_inputs, true},
    {"simplify_constants", Stage::kPolish, simplify_constants},
    {"simplify_declarations", Stage::kPolish, simplify_declarations},
    {"compact_inputs", Stage::kPolish, compact_inputs},
});

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

}  // namespace warpdiff
