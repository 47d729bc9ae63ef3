#pragma once

#include <span>
#include <string_view>

#include "corpus/reduce/sites.h"

namespace warpdiff {

// A stage's candidates are made only once those of the earlier stages no longer look promising.
enum class Stage : uint8_t { kSlice, kCut, kSimplify, kPolish };
inline constexpr size_t kStageCount = 4;

// A pass makes at most one edit: the one that `sites` chooses. The edit need not keep the program's meaning, nor even
// leave it valid, defined or smaller. The driver sees to all that, and sweeps away what the edit leaves dead.
struct Pass {
  std::string_view name;
  Stage stage;
  void (*edit)(Program& program, Sites& sites);
  bool may_slip = false;  // It brings in operations that have bugs of their own.
};

std::span<const Pass> all_passes();

// Each is described where it is defined, under passes/.
void remove_dead_code(Program& program, Sites& sites);
void keep_some_outputs(Program& program, Sites& sites);
void isolate_expressions(Program& program, Sites& sites);
void hoist_assigned_values(Program& program, Sites& sites);
void hoist_subexpressions(Program& program, Sites& sites);
void cut_kernel(Program& program, Sites& sites);
void delete_statements(Program& program, Sites& sites);
void unwrap_statements(Program& program, Sites& sites);
void simplify_statements(Program& program, Sites& sites);
void simplify_intrinsics(Program& program, Sites& sites);
void drop_protocols(Program& program, Sites& sites);
void inline_calls(Program& program, Sites& sites);
void call_children(Program& program, Sites& sites);
void substitute_variables(Program& program, Sites& sites);
void assign_inputs(Program& program, Sites& sites);
void replace_by_inputs(Program& program, Sites& sites);
void replace_by_operands(Program& program, Sites& sites);
void replace_by_constants(Program& program, Sites& sites);
void replace_by_observed_values(Program& program, Sites& sites);
void simplify_constants(Program& program, Sites& sites);
void simplify_operations(Program& program, Sites& sites);
void replace_by_negations(Program& program, Sites& sites);
void replace_by_narrow_inputs(Program& program, Sites& sites);
void simplify_accesses(Program& program, Sites& sites);
void scalarise_memory(Program& program, Sites& sites);
void simplify_declarations(Program& program, Sites& sites);
void retype(Program& program, Sites& sites);
void compact_inputs(Program& program, Sites& sites);

}  // namespace warpdiff
