#include "generator/edit/declarations.h"

#include <algorithm>
#include <unordered_set>

#include "generator/edit/names.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/edit/slots.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using Names = std::unordered_set<std::string>;

Names variables_named_in(Function& function) {
  Names names;
  for_each_variable_name(function.body, [&](const std::string& name) { names.insert(name); });
  return names;
}

struct Calls {
  std::vector<Expr*> direct;  // Inner before outer.
  std::vector<Expr*> for_effect;
  bool any_indirect = false;
};

Calls calls_of(Program& program, const std::string& callee) {
  Calls calls;
  for (const Position& position : positions_in(program)) {
    auto* evaluate = std::get_if<Evaluate>(&position.stmt().node);
    if (evaluate != nullptr && evaluate->call.name == callee) calls.for_effect.push_back(&evaluate->call);
  }
  for_each_function(program, [&](Function& caller) {
    rewrite_exprs(program, caller.body, [&](Expr& expr) {
      if (!expr.is_call() || (expr.name != callee && expr.other_name != callee)) return;
      if (expr.kind == Expr::Kind::kCall) calls.direct.push_back(&expr);
      calls.any_indirect |= expr.kind == Expr::Kind::kCallEither;
    });
  });
  return calls;
}

void remove_result(Function& function, const Calls& calls) {
  for (Expr* call : calls.direct) call->type = {};
  function.result.reset();
  for_each_stmt(function.body, [](Stmt& stmt) {
    if (auto* exit = std::get_if<Return>(&stmt.node)) exit->value.reset();
  });
}

// One change at a time, because each moves expressions.
bool trim_signature(Program& program, Function& function) {
  const Calls calls = calls_of(program, function.name);
  if (calls.any_indirect) return false;  // Its signature must match another's.
  if (function.result && calls.for_effect.size() == calls.direct.size()) {
    remove_result(function, calls);
    return true;
  }
  const Names used = variables_named_in(function);
  const auto unused = std::ranges::find_if(function.parameters,
                                           [&](const Variable& parameter) { return !used.contains(parameter.name); });
  if (unused == function.parameters.end()) return false;
  const ptrdiff_t position = unused - function.parameters.begin();
  for (Expr* call : calls.direct) call->operands.erase(call->operands.begin() + position);
  function.parameters.erase(unused);
  if (position == 0) function.is_template = false;
  return true;
}

void remove_unused_variables(Program& program) {
  Names used_anywhere;
  for_each_function(program, [&](Function& function) {
    Names used = variables_named_in(function);
    std::erase_if(function.locals, [&](const Variable& local) { return !used.contains(local.name); });
    used_anywhere.merge(used);
  });
  std::erase_if(program.globals, [&](const Variable& global) { return !used_anywhere.contains(global.name); });
}

void remove_unused_records(Program& program) {
  Names used;
  for (const Variable& global : program.globals) used.insert(global.type.record);
  for_each_function(program, [&](const Function& function) {
    if (function.result) used.insert(function.result->record);
    for (const Variable& parameter : function.parameters) used.insert(parameter.type.record);
    for (const Variable& local : function.locals) used.insert(local.type.record);
  });
  for (size_t index = program.records.size(); index-- > 0;) {
    if (!used.contains(program.records[index].name)) continue;
    for (const Field& field : program.records[index].fields) used.insert(field.type.record);
  }
  std::erase_if(program.records, [&](const Record& record) { return !used.contains(record.name); });
}

// A seeded slot's values depend on its position, so only the slots after the last one in use can go.
void remove_unused_slots(Program& program, Variable& row) {
  if (row.fill == Fill{}) {
    renumber_slots(program, row);
  } else if (row.fill.values.empty()) {
    Word needed = 0;
    for (const Expr* index : slot_indices(program, row)) needed = std::max(needed, index->bits + 1);
    if (needed > 0 && needed < row.type.extents[0]) row.type.extents[0] = static_cast<uint32_t>(needed);
  }
}

}  // namespace

bool remove_uncalled_functions(Program& program) {
  if (program.functions.empty()) return false;
  Names called;
  const auto note_calls = [&](Function& caller) {
    for_each_callee_name(caller.body, [&](const std::string& name) { called.insert(name); });
  };
  note_calls(program.kernel);
  for (size_t index = program.functions.size(); index-- > 0;) {
    if (called.contains(program.functions[index].name)) note_calls(program.functions[index]);
  }
  return std::erase_if(program.functions, [&](const Function& function) { return !called.contains(function.name); }) >
         0;
}

bool trim_signatures(Program& program) {
  bool any = false;
  for (Function& function : program.functions) {
    while (trim_signature(program, function)) any = true;
  }
  return any;
}

void sweep_declarations(Program& program) {
  do {
    remove_uncalled_functions(program);
  } while (trim_signatures(program));
  remove_unused_variables(program);
  remove_unused_records(program);
  for (Variable& global : program.globals) {
    if (global.storage == Storage::kRow) remove_unused_slots(program, global);
  }
}

}  // namespace warpdiff
