#include "generator/mutate/declarations.h"

#include <ranges>

#include "generator/ir/build.h"

namespace warpdiff::mutation {
namespace {

// Every row that new_input() and store_to_new_output() can declare.
const std::vector<Variable>& slot_rows() {
  static const std::vector<Variable> kRows = [] {
    Program program;
    for (const ScalarInfo& row : kScalars) store_to_new_output(program, new_input(program, row.scalar, 0));
    return program.globals;
  }();
  return kRows;
}

void drop_unnamed_records(Program& program) {
  Names named;
  const auto note = [&](const auto& declared) {
    for (const auto& one : declared) named.insert(one.type.record);
  };
  note(program.globals);
  for_each_function(program, [&](const Function& function) {
    note(function.parameters);
    note(function.locals);
    named.insert(function.result.value_or(Type{}).record);
  });
  for (const Record& record : std::views::reverse(program.records)) {
    if (named.contains(record.name)) note(record.fields);
  }
  std::erase_if(program.records, [&](const Record& record) { return !named.contains(record.name); });
}

}  // namespace

void drop_unnamed(Program& program) {
  Names named;
  const auto is_unnamed = [&](const auto& declared) { return !named.contains(declared.name); };
  const auto keep = [&](Function& function) {
    for_each_name(function.body, [&](const std::string& name) { named.insert(name); });
    std::erase_if(function.locals, is_unnamed);
  };
  keep(program.kernel);
  for (Function& function : std::views::reverse(program.functions)) {
    if (!is_unnamed(function)) keep(function);
  }
  std::erase_if(program.functions, is_unnamed);
  std::erase_if(program.globals, is_unnamed);
  if (!program.records.empty()) drop_unnamed_records(program);
}

std::vector<Expr*> slots_of(Program& program, const Variable& row) {
  std::vector<Expr*> slots;
  size_t uses = 0;
  for_each_stmt(program.kernel.body, [&](Stmt& stmt) {
    for_each_own_node(stmt, [&](Expr& expr) {
      const auto is_row = [&](const Expr& node) { return node.kind == Expr::Kind::kVariable && node.name == row.name; };
      // A pointer to one slot may be used for the next.
      if (is_row(expr) || (expr.kind == Expr::Kind::kAddress && base_name(expr.operands[0]) == row.name)) ++uses;
      if (expr.kind == Expr::Kind::kIndex && is_row(expr.operands[0]) &&
          expr.operands[1].kind == Expr::Kind::kConstant) {
        slots.push_back(&expr.operands[1]);
      }
    });
  });
  if (slots.size() != uses) slots.clear();
  return slots;
}

void close_slots(Program& program) {
  for (Variable& row : program.globals) {
    if (!is_slot_row(row)) continue;
    const std::vector<Expr*> slots = slots_of(program, row);
    std::map<Word, Word> numbers;
    for (const Expr* slot : slots) numbers[slot->bits];
    if (numbers.empty()) continue;
    row.type.extents[0] = 0;
    for (auto& [old, number] : numbers) number = row.type.extents[0]++;
    for (Expr* slot : slots) slot->bits = numbers[slot->bits];
  }
}

bool is_slot_row(const Variable& variable) {
  const Variable* model = variable.storage == Storage::kRow ? find_named(slot_rows(), variable.name) : nullptr;
  return model != nullptr && variable.type.element() == model->type.element() && variable.is_const == model->is_const &&
         variable.fill.values.empty() && (variable.fill.seed || !variable.is_const);
}

void free_slot_names(Program& program) {
  Names misused;
  Names taken;
  const auto note = [&](const std::string& name, bool is_proper) {
    if (!is_proper && find_named(slot_rows(), name) != nullptr) misused.insert(name);
  };
  for (const Variable& global : program.globals) note(global.name, is_slot_row(global));
  for_each_function(program, [&](const Function& function) {
    note(function.name, false);
    for (const Variable& parameter : function.parameters) note(parameter.name, false);
    for (const Variable& local : function.locals) note(local.name, false);
  });
  if (misused.empty()) return;
  rename(program, [&](const std::string& name) { taken.insert(name); });
  rename(program, [&](std::string& name) {
    if (!misused.contains(name)) return;
    while (taken.contains(name)) name += 'x';
  });
}

void rename(Program& program, const std::function<void(std::string&)>& change) {
  for (Variable& global : program.globals) change(global.name);
  for (Function& function : program.functions) change(function.name);
  for_each_function(program, [&](Function& function) {
    for (Variable& parameter : function.parameters) change(parameter.name);
    for (Variable& local : function.locals) change(local.name);
    for_each_name(function.body, change);
  });
}

}  // namespace warpdiff::mutation
