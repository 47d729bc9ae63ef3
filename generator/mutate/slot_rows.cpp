#include "generator/mutate/slot_rows.h"

#include "generator/edit/names.h"
#include "generator/edit/slots.h"
#include "generator/ir/build.h"
#include "generator/mutate/tree.h"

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

}  // namespace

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
  for_each_name(program, [&](const std::string& name) { taken.insert(name); });
  for_each_name(program, [&](std::string& name) {
    if (!misused.contains(name)) return;
    while (taken.contains(name)) name += 'x';
  });
}

void close_slots(Program& program) {
  for (Variable& row : program.globals) {
    if (is_slot_row(row)) renumber_slots(program, row);
  }
}

}  // namespace warpdiff::mutation
