// Mutators that add, remove, wrap and divide statements.
#include "generator/edit/locals.h"
#include "generator/gen/expressions.h"
#include "generator/gen/rules.h"
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

using namespace gen;

constexpr size_t kLongestRun = 3;

// The assignment to a whole variable, or null.
Assign* as_plain_assignment(Stmt& stmt) {
  auto* assign = std::get_if<Assign>(&stmt.node);
  return assign != nullptr && assign->place.kind == Expr::Kind::kVariable ? assign : nullptr;
}

bool leaves_early(const Stmt& stmt) { return any_stmt(stmt, is<Jump>) || any_stmt(stmt, is<Return>); }

// Whether some threads may skip the statement, which is at the position or soon after it.
bool is_optional(MutationContext& mutation, const ProgramPoint& position, Stmt& stmt) {
  const auto is_first_value = [&](const Expr* place) {
    return place->kind == Expr::Kind::kVariable && !position.has_value(place->name);
  };
  if (is<Return>(stmt) || std::ranges::any_of(results_of(stmt), is_first_value)) return false;
  return !mutation.safety().is_delicate(*position.function, stmt);
}

// Takes out the first few statements from the position on that `suits`.
Block take_run(MutationContext& mutation, const ProgramPoint& position, const std::function<bool(Stmt&)>& suits) {
  Block& block = *position.block;
  const auto first = block.begin() + static_cast<ptrdiff_t>(position.index);
  const ptrdiff_t most = 1 + mutation.rng().below(std::min(kLongestRun, block.size() - position.index));
  const auto last = std::find_if_not(first, first + most, suits);
  Block run(std::make_move_iterator(first), std::make_move_iterator(last));
  block.erase(first, last);
  return run;
}

// Whether the statement evaluates its expressions once, and has no effect until it has.
bool evaluates_once(MutationContext& mutation, const ProgramPoint& position, const Stmt& stmt) {
  bool is_open = false;
  for_each_operand(stmt, [&](const Expr& operand, Use) {
    is_open |= mutation.safety().has_open_index(*position.function, operand);
  });
  return !is_open && !is<Loop>(stmt);
}

}  // namespace

bool insert_statements(MutationContext& mutation, const ProgramPoint& position) {
  if (position.assigned.size() + position.function->parameters.size() < 2 && position.block->size() > 3) return false;
  const int count = mutation.rng().pick({1, 2, 3, 4, 6});
  Block added = mutation.write(position, [&] { add_statements(mutation.context, count); });
  if (added.empty()) return false;
  insert_before(position, std::move(added));
  return true;
}

// Shows a value that later code may mask or overwrite.
bool add_output(MutationContext& mutation, const ProgramPoint& position) {
  const Assign* assign = as_plain_assignment(position.stmt());
  if (assign == nullptr || !mutation.is_kernel(position) || count_operations(assign->value) == 0) return false;
  if (!assign->place.type.is_scalar() || find_named(position.function->locals, assign->place.name) == nullptr)
    return false;
  replace_statement(position, {position.stmt(), store_to_new_output(mutation.program, assign->place)});
  return true;
}

bool delete_statement(MutationContext& mutation, const ProgramPoint& position) {
  if (!is_optional(mutation, position, position.stmt())) return false;
  replace_statement(position, {});
  return true;
}

// Nothing can depend on the end of the kernel, so this also removes what is too delicate to delete by itself.
bool cut_tail(MutationContext& mutation, const ProgramPoint& position) {
  Block& body = mutation.program.kernel.body;
  if (position.block != &body || position.index * 2 < body.size() || position.assigned.empty()) return false;
  const Uses uses(mutation.program.kernel);
  std::optional<Expr> digest;
  for (const uint32_t index : position.assigned) {
    const Variable& local = position.function->locals[index];
    if (!uses.is_read_from(local.name, position.number)) continue;
    digest = digest ? mixed(mutation.context, *digest, variable(local)) : convert(variable(local), Scalar::kU32);
  }
  if (!digest) return false;
  erase_statements(body, {position.index, body.size()});
  body.push_back(store_to_new_output(mutation.program, *std::move(digest)));
  return true;
}

bool retype_variable(MutationContext& mutation, const ProgramPoint& position) {
  Function& function = *position.function;
  const Assign* assign = as_plain_assignment(position.stmt());
  Variable* local = assign != nullptr ? find_named(function.locals, assign->place.name) : nullptr;
  if (local == nullptr || !local->type.is_scalar() || mutation.safety().is_pinned(local->name)) return false;
  const Scalar from = local->type.scalar;
  const Scalar to = any_type(mutation.context);
  if (to == from || !is_integer(from) || !is_integer(to) || !Uses(function).is_plain(local->name)) return false;
  const Expr old = variable(*local);
  bool takes_whole_value = false;  // A call cannot go under a cast.
  for_each_stmt(function.body, [&](Stmt& stmt) {
    const Assign* other = as_plain_assignment(stmt);
    takes_whole_value |= other != nullptr && other->place == old && other->value.is_call();
  });
  if (takes_whole_value) return false;
  local->type = {to};
  for_each_stmt(function.body, [&](Stmt& stmt) {
    Assign* other = as_plain_assignment(stmt);
    const bool writes_it = other != nullptr && other->place == old;
    for_each_own_node(stmt, [&](Expr& expr) {
      if (expr == old) expr = convert(variable(*local), from);
    });
    if (writes_it) *other = {variable(*local), cast(std::move(other->value), to)};
  });
  return true;
}

bool wrap_in_branch(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.allows(Feature::kBranches) || position.assigned.empty()) return false;
  Block run = take_run(mutation, position, [&](Stmt& stmt) { return is_optional(mutation, position, stmt); });
  if (run.empty()) return false;
  mutation.enter(position);
  Context& context = mutation.context;
  Expr test = context.rng.percent(context.swarm.uniform_percent) ? uniform_condition(context) : condition(context);
  insert_before(position, {{If{std::move(test), std::move(run)}}});
  return true;
}

bool wrap_in_loop(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.allows(Feature::kLoops) || position.in_loop || position.assigned.empty()) return false;
  Block run = take_run(mutation, position, [&](Stmt& stmt) {
    return is_optional(mutation, position, stmt) && !any_stmt(stmt, is<Loop>) && !leaves_early(stmt);
  });
  if (run.empty()) return false;
  mutation.enter(position);
  Context& context = mutation.context;
  const Expr most = constant(Scalar::kI32, 3);
  Loop loop = {.label = context.new_name('L'),
               .form = context.rng.pick({Loop::Form::kFor, Loop::Form::kWhile, Loop::Form::kDo}),
               .counter = new_local(mutation.program, *position.function, {Scalar::kI32}).name,
               .start = constant(Scalar::kI32, 0),
               .limit = context.rng.percent(30) ? most : compute("and", {leaf(context, Scalar::kI32), most}),
               .body = std::move(run)};
  insert_before(position, {{std::move(loop)}});
  return true;
}

bool wrap_in_lambda(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.allows(Feature::kLambdas)) return false;
  Block run = take_run(mutation, position,
                       [&](Stmt& stmt) { return !leaves_early(stmt) && is_optional(mutation, position, stmt); });
  if (run.empty()) return false;
  insert_before(position, {{Scope{.is_lambda = true, .body = std::move(run)}}});
  return true;
}

// One arm of a branch, one trip of a loop, or the inside of a scope.
bool unwrap(MutationContext& mutation, const ProgramPoint& position) {
  Stmt& stmt = position.stmt();
  if (!(is<If>(stmt) || is<Loop>(stmt) || is<Scope>(stmt))) return false;
  if (leaves_early(stmt) || !is_optional(mutation, position, stmt)) return false;
  Block inside;
  for_each_body(stmt, [&](Block& body) {
    if (body.size() > inside.size()) inside = std::move(body);
  });
  if (auto* loop = std::get_if<Loop>(&stmt.node)) {
    const Expr counter = variable(*find_variable(mutation.program, *position.function, loop->counter));
    inside.insert(inside.begin(), {Assign{counter, std::move(loop->start)}});
  }
  replace_statement(position, std::move(inside));
  return true;
}

bool split_expression(MutationContext& mutation, const ProgramPoint& position) {
  if (!evaluates_once(mutation, position, position.stmt())) return false;
  const int total = count_own_operations(position.stmt());
  std::vector<FreeOperand> sites = mutation.sites_at(position);
  std::erase_if(sites, [&](const FreeOperand& site) {
    const int operations = count_operations(*site.expr);
    return operations == 0 || operations == total || site.wanted.domain.kind != Domain::Kind::kAny;
  });
  if (sites.empty()) return false;
  Expr& part = *mutation.rng().pick(sites).expr;
  const Expr temporary = new_local(mutation.program, *position.function, part.type);
  insert_before(position, {{Assign{temporary, std::exchange(part, temporary)}}});
  return true;
}

// Into the next statement, if that is the only one to see the value.
bool merge_expression(MutationContext& mutation, const ProgramPoint& position) {
  const Assign* assign = as_plain_assignment(position.stmt());
  if (assign == nullptr || position.index + 1 == position.block->size()) return false;
  Stmt& next = (*position.block)[position.index + 1];
  const std::string& name = assign->place.name;
  if (!is<Assign>(next) || !mentions(next, name) || find_named(position.function->locals, name) == nullptr)
    return false;
  if (mutation.safety().is_delicate(*position.function, position.stmt())) return false;
  const Uses uses(*position.function);
  const bool is_overwritten = std::get<Assign>(next.node).place == assign->place;
  if (!uses.is_plain(name) || (!is_overwritten && uses.is_read_from(name, position.number + 2))) return false;

  std::vector<Expr*> reads;
  for_each_own_node(next, [&](Expr& expr) {
    if (expr == assign->place && &expr != &std::get<Assign>(next.node).place) reads.push_back(&expr);
  });
  if (reads.size() != 1) return false;
  *reads[0] = assign->value;
  replace_statement(position, {});
  return true;
}

}  // namespace warpdiff::mutation
