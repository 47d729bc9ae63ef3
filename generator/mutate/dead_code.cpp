// Mutators that add and remove code without effect.
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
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

// Removes assignments that nothing reads, and what is then empty.
class Sweeper {
 public:
  Sweeper(const Program& program, const MutationSafety& safety, Function& function, const Names& needed_globals)
      : program_(program), safety_(safety), function_(function), needed_globals_(needed_globals), uses_(function) {}

  bool sweep(Block& block) {
    bool any = false;
    for (auto stmt = block.begin(); stmt != block.end();) {
      const int number = next_number_++;
      for_each_body(*stmt, [&](Block& body) { any |= sweep(body); });
      const bool goes = is_unused({stmt, block.end()}, number);
      stmt = goes ? block.erase(stmt) : stmt + 1;
      any |= goes;
    }
    return any;
  }

 private:
  // The first of the statements.
  [[nodiscard]] bool is_unused(std::span<const Stmt> rest, int number) const {
    const Stmt& stmt = rest[0];
    if (const auto* assign = std::get_if<Assign>(&stmt.node)) {
      const Expr& value = assign->value;
      if (value == assign->place) return true;
      if (value.is_call() && (!safety_.is_pure(value.name) || value.kind == Expr::Kind::kCallEither)) return false;
      return (value.op == nullptr || value.op->group != Group::kBlock) && is_unread(assign->place, rest, number);
    }
    if (is<Barrier>(stmt)) return std::ranges::none_of(program_.globals, is_common_memory) && !has_children(program_);
    if (const auto* loop = std::get_if<Loop>(&stmt.node)) {
      if (uses_.is_read_from(loop->counter, next_number_ + 1) || number + 1 != next_number_) return false;
    } else if (!is<If>(stmt) && !is<Scope>(stmt) && !is<Switch>(stmt)) {
      return false;
    }
    bool is_empty = true;
    for_each_body(stmt, [&](const Block& body) { is_empty &= body.empty(); });
    return is_empty;
  }

  [[nodiscard]] bool is_unread(const Expr& place, std::span<const Stmt> rest, int number) const {
    const Expr* root = root_variable(place);
    if (root == nullptr) return false;
    const Storage storage = find_variable(program_, function_, root->name)->storage;
    if (is_shared(storage) || storage == Storage::kDevice) return !needed_globals_.contains(root->name);
    if (storage != Storage::kLocal || !uses_.is_plain(root->name)) return false;
    if (!uses_.is_read_from(root->name, number + 1)) return true;
    const auto next = std::ranges::find_if(
        rest.subspan(1), [&](const Stmt& later) { return mentions(later, root->name) || any_stmt(later, is<Jump>); });
    const auto* again = next != rest.end() && root == &place ? std::get_if<Assign>(&next->node) : nullptr;
    return again != nullptr && again->place == place &&
           !any_node(again->value, [&](const Expr& node) { return node == place; });
  }

  const Program& program_;
  const MutationSafety& safety_;
  const Function& function_;
  const Names& needed_globals_;
  Uses uses_;
  int next_number_ = 0;
};

Names globals_read(const Program& program) {
  Names read;
  if (std::ranges::none_of(program.globals, is_common_memory)) return read;
  for_each_function(program, [&](const Function& function) {
    const Uses uses(function);
    for (const Variable& global : program.globals) {
      if (uses.is_read_from(global.name, 0)) read.insert(global.name);
    }
  });
  return read;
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
  insert_before(position, {{Assign{mutation.new_local(*position.function, {type}), std::move(product)}}});
  return true;
}

bool remove_dead_arm(MutationContext& mutation, const ProgramPoint& position) {
  auto* branch = std::get_if<If>(&position.stmt().node);
  if (branch == nullptr || !mutation.has_kernels_launch(position)) return false;
  const Expr& test = branch->condition;
  const bool is_negated = test.op != nullptr && test.op->name == "not.bool";
  if (!is_never_true(is_negated ? test.operands[0] : test, mutation.program.shape)) return false;
  replace(position, std::move(is_negated ? branch->then_body : branch->else_body));
  return true;
}

// In the whole program, and so only from its first statement.
bool remove_unused_code(MutationContext& mutation, const ProgramPoint& position) {
  if (&position != mutation.positions().data()) return false;
  Program& program = mutation.program;
  const MutationSafety& safety = mutation.safety();
  int rounds = 0;
  for (bool any = true; any; ++rounds) {
    any = false;
    const Names needed = globals_read(program);
    for_each_function(
        program, [&](Function& function) { any |= Sweeper(program, safety, function, needed).sweep(function.body); });
  }
  return rounds > 1;
}

}  // namespace warpdiff::mutation
