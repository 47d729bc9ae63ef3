#include <algorithm>
#include <set>

#include "corpus/reduce/passes.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/layout.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

template <typename T>
void offer(Sites& sites, T& attribute, const T& plain) {
  if (attribute != plain && sites.next_is_chosen()) attribute = plain;
}

// Expressions do not state a variable's outermost extent, so that one can change here alone.
void shrink_array(const Program& program, Variable& array, Sites& sites) {
  const uint32_t extent = array.type.extents[0];
  for (const uint32_t shorter : std::set<uint32_t>{1, 2, extent / 2, extent - 1}) {
    if (shorter == 0 || shorter >= extent || !sites.next_is_chosen()) continue;
    array.type.extents[0] = shorter;
    if (!array.fill.values.empty()) array.fill.values.resize(leaves_of(program, array.type).size());
  }
}

void simplify(const Program& program, Variable& declared, Sites& sites) {
  offer(sites, declared.is_volatile, false);
  offer(sites, declared.is_restrict, false);
  offer(sites, declared.decays, false);
  offer(sites, declared.is_grid_constant, false);
  offer(sites, declared.alignment, 0U);
  offer(sites, declared.alignment, std::min(declared.alignment, 16U));
  if (is_output(declared)) offer(sites, declared.fill, {});
  if (declared.storage == Storage::kDynamicShared) offer(sites, declared.storage, Storage::kShared);
  if (declared.storage == Storage::kHostConstant) offer(sites, declared.storage, Storage::kConstant);
  if (declared.storage == Storage::kReference && sites.next_is_chosen()) {
    declared.storage = Storage::kLocal;
    declared.is_const = false;
  }
  if (declared.type.is_array() && declared.storage != Storage::kRow) shrink_array(program, declared, sites);
}

void move_into_kernel(Program& program, Sites& sites) {
  for (auto global = program.globals.begin(); global != program.globals.end(); ++global) {
    if ((global->storage != Storage::kShared && global->storage != Storage::kDevice) || !sites.next_is_chosen())
      continue;
    program.kernel.locals.push_back({.name = global->name,
                                     .type = global->type,
                                     .is_volatile = global->is_volatile,
                                     .alignment = global->alignment});
    program.globals.erase(global);
    return;
  }
}

// Listed values no longer fit a record that has lost a field.
void reseed_records(Program& program) {
  for (Variable& global : program.globals) {
    if (!global.type.record.empty() && !global.fill.values.empty()) global.fill = {.seed = 1};
  }
}

void simplify(Program& program, Record& record, const std::set<std::string>& named_fields, Sites& sites) {
  offer(sites, record.alignment, 0);
  if (record.kind != Record::Kind::kStruct && sites.next_is_chosen()) record.kind = Record::Kind::kStruct;
  for (Field& field : record.fields) offer(sites, field.bit_width, 0);
  for (const Stretch& range : halvings(record.fields.size())) {
    const auto first = record.fields.begin() + static_cast<ptrdiff_t>(range.begin);
    const auto last = record.fields.begin() + static_cast<ptrdiff_t>(range.end);
    const auto is_named = [&](const Field& field) { return named_fields.contains(record.name + "." + field.name); };
    if (std::any_of(first, last, is_named) || !sites.next_is_chosen()) continue;
    record.fields.erase(first, last);
    return reseed_records(program);
  }
}

}  // namespace

// Drops a spelling, or one attribute of the launch, a function, a variable or a record; shortens an array; drops unused
// fields.
void simplify_declarations(Program& program, Sites& sites) {
  for (auto spelling = program.spellings.begin(); spelling != program.spellings.end(); ++spelling) {
    if (!sites.next_is_chosen()) continue;
    program.spellings.erase(spelling);
    return;
  }
  offer(sites, program.resident_blocks, 0);
  offer(sites, program.max_registers, 0);
  offer(sites, program.returns_before_barriers, false);
  offer(sites, program.shape.cluster, 1U);
  offer(sites, program.shape.cluster, std::min(program.shape.cluster, 2U));
  offer(sites, program.shape.block, {program.shape.block_size(), 1, 1});

  std::set<std::string> named_fields;
  for_each_function(program, [&](Function& function) {
    offer(sites, function.inlining, Inlining::kDefault);
    offer(sites, function.is_template, false);
    for (Variable& parameter : function.parameters) simplify(program, parameter, sites);
    for (Variable& local : function.locals) simplify(program, local, sites);
    rewrite_exprs(program, function.body, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::kField) named_fields.insert(expr.operands[0].type.record + "." + expr.name);
    });
  });
  for (Variable& global : program.globals) {
    simplify(program, global, sites);
    std::vector<Word>& near = global.fill.near;
    offer(sites, near, {});
    for (size_t index = 0; near.size() > 1 && index < near.size(); ++index) offer(sites, near, {near[index]});
  }
  for (Record& record : program.records) simplify(program, record, named_fields, sites);
  move_into_kernel(program, sites);
}

}  // namespace warpdiff
