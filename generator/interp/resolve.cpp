#include "generator/interp/resolve.h"

#include "generator/interp/cells.h"
#include "generator/interp/memory.h"
#include "generator/interp/stack_use.h"
#include "generator/ir/walk.h"

namespace warpdiff::interp {
namespace {

// Gives the number of cells.
uint32_t lay_out(const Program& program, const std::vector<Variable>& variables, std::vector<uint32_t>& starts) {
  uint64_t cells = 0;
  for (const Variable& variable : variables) {
    starts.push_back(static_cast<uint32_t>(cells));
    if (variable.storage != Storage::kReference) cells += cell_count(program, variable.type);
  }
  return static_cast<uint32_t>(cells);
}

uint32_t outer_extent(const Type& type) {
  return type.is_array() ? static_cast<uint32_t>(std::min<Word>(type.extents[0], low_mask(kCellBits))) : 0;
}

}  // namespace

Resolver::Resolver(const Program& program) : program_(program) {
  const StackUse stack = stack_use_of(program);
  stack_limit_ = stack.limit;
  for_each_function(program, [&](const Function& function) {
    Routine routine = {.function = &function, .frame_bytes = stack.frame_bytes[routines_.size()]};
    routine.parameter_cells = lay_out(program, function.parameters, routine.parameter_starts);
    routine.local_cells = lay_out(program, function.locals, routine.local_starts);
    for (size_t index = 0; index < function.locals.size(); ++index) {
      const Variable& local = function.locals[index];
      if (local.alignment == 0) continue;
      routine.aligned_locals.push_back(
          {routine.local_starts[index], static_cast<uint32_t>(cell_count(program, local.type)), local.alignment});
    }
    routines_.push_back(std::move(routine));
  });
}

const Node& Resolver::node(const Routine& routine, const Expr& expr) {
  const auto [entry, is_new] = nodes_.try_emplace(&expr);
  if (is_new) entry->second = resolve(routine, expr);
  return entry->second;
}

const Node& Resolver::counter(const Routine& routine, const Loop& loop) {
  const auto [entry, is_new] = counters_.try_emplace(&loop);
  if (is_new) entry->second = {.kind = Expr::Kind::kVariable, .type = {Scalar::kI32}, .name = loop.counter};
  return node(routine, entry->second);
}

Node Resolver::resolve(const Routine& routine, const Expr& expr) const {
  Node node = {.expr = &expr,
               .cells = static_cast<uint32_t>(cell_count(program_, expr.type)),
               .extent = outer_extent(expr.type)};
  node.operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) node.steps += node.operands.emplace_back(resolve(routine, operand)).steps;
  using enum Expr::Kind;
  switch (expr.kind) {
    case kBuiltin: node.position = find_named(kBuiltins, expr.name) - kBuiltins.data(); break;
    case kVariable: resolve_variable(routine, node); break;
    case kField: resolve_field(node); break;
    case kCallEither: node.other_callee = routine_named(expr.other_name); [[fallthrough]];
    case kCall: node.callee = routine_named(expr.name); break;
    case kSpace: node.space_op = find_named(kSpaceOps, expr.name); break;
    case kConstant:
    case kIndex:
    case kByte:
    case kAddress:
    case kApply:
    case kChoose: break;
  }
  return node;
}

void Resolver::resolve_variable(const Routine& routine, Node& node) const {
  const Function& function = *routine.function;
  const std::string& name = node.expr->name;
  const Variable* declared = find_variable(program_, function, name);
  node.extent = outer_extent(declared->type);
  if (declared == find_named(function.locals, name)) {
    node.home = Node::Home::kLocal;
    node.first_cell = routine.local_starts[declared - function.locals.data()];
  } else if (declared == find_named(function.parameters, name)) {
    node.home = declared->storage == Storage::kReference ? Node::Home::kReference : Node::Home::kParameter;
    node.position = declared - function.parameters.data();
    node.first_cell = routine.parameter_starts[node.position];
  } else {
    node.position = declared - program_.globals.data();
  }
}

void Resolver::resolve_field(Node& node) const {
  const Record& record = *find_named(program_.records, node.expr->operands[0].type.record);
  const Field& field = *find_named(record.fields, node.expr->name);
  node.first_cell = first_cell(program_, record, field);
  node.bit_width = field.bit_width;
  if (record.kind == Record::Kind::kUnion) node.union_member = &field - record.fields.data();
}

const Routine* Resolver::routine_named(const std::string& name) const {
  return &routines_[find_named(program_.functions, name) - program_.functions.data()];
}

}  // namespace warpdiff::interp
