// Mutators that add and remove code without effect.
#include "generator/edit/dead_code.h"

#include "generator/edit/locals.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

using namespace gen;

// The forms that never_true() writes.
bool is_never_true(const Expr& test, const Shape& shape) {
  if (test.op == nullptr || test.op->result != Scalar::kBool || test.operands.size() != 2) return false;
  const Expr& left = test.operands[0];
  const Expr& right = test.operands[1];
  const Expr block_size = builtin(Builtin::kBlockSize);
  const Expr size = word(shape.block_size());
  if (test.op->name == "ge.u32") {
    return (left == builtin(Builtin::kThread) && (right == size || right == block_size)) ||
           (left == builtin(Builtin::kBlock) && right == word(shape.blocks));
  }
  if (test.op->name != "ne.u32") return false;
  const bool masks_with_zero =
      left.op != nullptr && left.op->name == "and.u32" && left.operands[1] == compute("sub", {block_size, size});
  return (left == block_size && right == size) || (masks_with_zero && right == word(0));
}

}  // namespace

bool add_dead_arm(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.allows(Feature::kBranches) || position.assigned.empty()) return false;
  if (!mutation.has_kernels_launch(position)) return false;
  mutation.enter(position);
  Context& context = mutation.context;
  const Variable& target = position.function->locals[context.rng.pick(position.assigned)];
  if (mutation.safety().is_pinned(target.name) || !Uses(*position.function).is_plain(target.name)) return false;
  Stmt change = {Assign{variable(target), expression(context, target.type.scalar)}};
  insert_before(position, {{If{never_true(context), {std::move(change)}}}});
  return true;
}

bool add_dead_return(MutationContext& mutation, const ProgramPoint& position) {
  const std::optional<Type>& result = position.function->result;
  if (!mutation.allows(Feature::kReturns) || position.in_lambda || (result && !result->is_scalar())) return false;
  if (!mutation.has_kernels_launch(position)) return false;
  mutation.enter(position);
  Return exit;
  if (result) exit.value = any_constant(mutation.context, result->scalar);
  insert_before(position, {{If{never_true(mutation.context), {{std::move(exit)}}}}});
  return true;
}

bool add_unused_product(MutationContext& mutation, const ProgramPoint& position) {
  if (position.assigned.empty()) return false;
  mutation.enter(position);
  Context& context = mutation.context;
  const Scalar type = integer_type(context);
  Expr product = compute("mul", {leaf(context, type), leaf(context, type)});
  insert_before(position, {{Assign{new_local(mutation.program, *position.function, {type}), std::move(product)}}});
  return true;
}

bool remove_dead_arm(MutationContext& mutation, const ProgramPoint& position) {
  auto* branch = std::get_if<If>(&position.stmt().node);
  if (branch == nullptr || !mutation.has_kernels_launch(position)) return false;
  const Expr& test = branch->condition;
  const bool is_negated = test.op != nullptr && test.op->name == "not.bool";
  if (!is_never_true(is_negated ? test.operands[0] : test, mutation.program.shape)) return false;
  replace_statement(position, std::move(is_negated ? branch->then_body : branch->else_body));
  return true;
}

// In the whole program, and so only from its first statement.
bool remove_unused_code(MutationContext& mutation, const ProgramPoint& position) {
  return &position == mutation.positions().data() && sweep_statements(mutation.program);
}

}  // namespace warpdiff::mutation
