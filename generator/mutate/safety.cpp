#include "generator/mutate/safety.h"

#include <utility>

#include "generator/gen/known_range.h"
#include "generator/ir/layout.h"
#include "generator/ir/points_to.h"
#include "generator/ir/purity.h"

namespace warpdiff::mutation {
namespace {

using enum Expr::Kind;

bool is_bounded(const Expr& expr) {
  return expr.type.is_scalar() && is_integer(expr.type.scalar) && known_range(expr) != full_range(expr.type.scalar);
}

// What a minimum or maximum compares with a constant, or null.
Expr* under_limit(Expr* expr) {
  const bool is_limit =
      expr != nullptr && expr->op != nullptr && (expr->op->family() == "min" || expr->op->family() == "max");
  return is_limit && expr->operands[1].kind == kConstant ? expr->operands.data() : nullptr;
}

bool is_builtin(const Expr& expr) { return expr.kind == kBuiltin; }

}  // namespace

MutationSafety::MutationSafety(Program& program) : program_(program), has_collectives_(has_collectives(program)) {
  const std::vector<bool> purity = pure_functions(program);
  for (size_t index = 0; index < purity.size(); ++index) {
    if (purity[index]) pure_.insert(program.functions[index].name);
  }
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kRow && global.fill.seed) wild_.insert(global.name);
    if (is_shared(global.storage)) shared_.insert(global.name);
  }
  const auto until_settled = [&](const Names& growing, const auto& visit) {
    for (size_t known = SIZE_MAX; std::exchange(known, growing.size()) != growing.size();) {
      for_each_function(program, [&](Function& function) {
        for_each_stmt(function.body, [&](Stmt& stmt) { visit(function, stmt); });
      });
    }
  };
  until_settled(wild_, [&](const Function& function, const Stmt& stmt) { spread_wildness(function, stmt); });
  until_settled(pinned_, [&](const Function& function, Stmt& stmt) { sites_in(function, stmt); });
}

void MutationSafety::spread_wildness(const Function& function, const Stmt& stmt) {
  const auto flow_into = [&](const Expr& value, const std::string& name) {
    if (!wild_.contains(name) && reads_wild(value) && !is_bounded(value)) wild_.insert(name);
  };
  const auto* assign = std::get_if<Assign>(&stmt.node);
  if (assign != nullptr) flow_into(assign->value, base_name(assign->place));
  const auto* exit = std::get_if<Return>(&stmt.node);
  if (exit != nullptr && exit->value) flow_into(*exit->value, function.name);
  if (program_.functions.empty()) return;
  for_each_own_node(stmt, [&](const Expr& expr) {
    if (!expr.is_call()) return;
    for_each_callee(program_, expr, [&](const Function& callee, std::span<const Expr> arguments) {
      for (size_t index = 0; index < arguments.size(); ++index)
        flow_into(arguments[index], callee.parameters[index].name);
    });
  });
}

// What is read from shared memory may be the same in all threads, and be relied on for that.
bool MutationSafety::reads_wild(const Expr& expr) const {
  return any_node(expr, [&](const Expr& node) {
    return (node.kind == kVariable || node.is_call()) && wild_.contains(node.name) && !shared_.contains(node.name);
  });
}

bool MutationSafety::is_private(const Function& function, const Expr& place) const {
  const Expr* root = root_variable(place);
  if (root == nullptr) return false;
  const Storage storage = find_variable(program_, function, root->name)->storage;
  return storage == Storage::kLocal || storage == Storage::kRow;
}

bool MutationSafety::has_open_index(const Function& function, const Expr& expr) const {
  return any_node(expr, [&](const Expr& node) {
    if (node.kind != kIndex || node.operands[1].kind == kConstant) return false;
    const Expr& whole = node.operands[0];
    const Type& type = whole.kind == kVariable ? find_variable(program_, function, whole.name)->type : whole.type;
    if (!type.is_array()) return !is_bounded(node.operands[1]);
    return node.operands[1].name != "block" && !known_range(node.operands[1]).within({0, type.extents[0] - 1});
  });
}

bool MutationSafety::sets_pinned(const Stmt& stmt) const {
  return std::ranges::any_of(results_of(stmt), [&](const Expr* place) { return is_pinned(base_name(*place)); });
}

bool MutationSafety::is_delicate_itself(const Function& function, const Stmt& stmt) const {
  bool has_delicate_operand = false;
  for_each_operand(stmt, [&](const Expr& operand, Use) {
    has_delicate_operand |= has_open_index(function, operand) || any_node(operand, [&](const Expr& node) {
                              return node.is_call() && (!is_pure(node.name) || node.name == function.name);
                            });
  });
  if (has_delicate_operand || is_collective(stmt)) return true;
  if (const auto* assign = std::get_if<Assign>(&stmt.node)) {
    const Expr& place = assign->place;
    if (!place.type.is_scalar() || !is_private(function, place) || is_pinned(base_name(place))) return true;
    // A part of a local may be getting its first value, unless it is also read.
    return place.kind != kVariable && find_named(program_.globals, base_name(place)) == nullptr &&
           !any_node(assign->value, [&](const Expr& node) { return node == place; });
  }
  if (is<Jump>(stmt)) return has_collectives_;
  if (is<Return>(stmt)) return has_collectives_ || &function == &program_.kernel || is_pinned(function.name);
  // What only writes may be giving memory its first value.
  const Effects effects = effects_of(stmt);
  return is<Evaluate>(stmt) || is_rationed(stmt) || effects.is_kept || (effects.writes && !effects.reads) ||
         sets_pinned(stmt);
}

bool MutationSafety::is_delicate(const Function& function, const Stmt& stmt) const {
  return any_stmt(stmt, [&](const Stmt& inner) { return is_delicate_itself(function, inner); });
}

bool MutationSafety::waits_for_others(const Stmt& stmt) const {
  return has_collectives_ && (any_stmt(stmt, is_collective) ||
                              any_expr(stmt, [&](const Expr& node) { return node.is_call() && !is_pure(node.name); }));
}

void MutationSafety::pin(const Expr& expr) {
  for_each_node(expr, [&](const Expr& node) {
    if ((node.kind == kVariable || node.is_call()) && !wild_.contains(node.name)) pinned_.insert(node.name);
  });
}

void MutationSafety::pin_indices(const Expr& place) {
  for_each_node(place, [&](const Expr& node) {
    if (node.kind == kIndex || node.kind == kByte) pin(node.operands[1]);
  });
}

void MutationSafety::add_value(Expr& expr) { add_value(expr, {expr.type.scalar}); }

void MutationSafety::add_value(Expr& expr, const Operand& wanted) {
  const bool stands_alone = expr.is_call() && (!is_pure(expr.name) || expr.kind == kCallEither);
  if (expr.type.is_scalar() && !stands_alone) sites_.push_back({&expr, wanted});
  wanted.domain.kind == Domain::Kind::kAny ? add_parts(expr) : add_guarded(expr, wanted);
}

void MutationSafety::add_guarded(Expr& guard, const Operand& wanted) {
  const Domain& domain = wanted.domain;
  if (guard.kind == kVariable) return pin(guard);
  if (is_float(wanted.type)) {
    Expr* inside = under_limit(&guard);
    if (domain.kind == Domain::Kind::kRange) inside = under_limit(inside);
    if (inside != nullptr) add_value(*inside);
    return;
  }
  const Interval range = known_range(guard);
  if (domain.kind == Domain::Kind::kRange ? range.within({domain.low, domain.high}) : range.low > 0)
    add_masked(guard, false);
}

void MutationSafety::add_parts(Expr& expr) {
  std::vector<Expr>& operands = expr.operands;
  switch (expr.kind) {
    case kConstant:
    case kBuiltin:
    case kVariable: return;
    case kIndex:
    case kByte:
      add_masked(operands[1], root_variable(expr) == nullptr || shared_.contains(base_name(expr)));
      [[fallthrough]];
    case kField:
    case kAddress:
    case kSpace: return add_parts(operands[0]);
    case kApply:
      for (size_t position = 0; position < operands.size(); ++position) {
        add_value(operands[position], expr.op->operands[position]);
      }
      return;
    case kChoose:
      has_open_index(*function_, expr) || !expr.type.is_scalar() ? pin(operands[0]) : add_value(operands[0]);
      add_value(operands[1]);
      return add_value(operands[2]);
    case kCall:
    case kCallEither: return add_arguments(expr);
  }
}

void MutationSafety::add_arguments(Expr& call) {
  const size_t first = call.kind == kCallEither ? 1 : 0;
  if (first == 1) pin(call.operands[0]);
  for (size_t position = first; position < call.operands.size(); ++position) {
    bool is_relied_on = false;
    for_each_callee(program_, call, [&](const Function& callee, std::span<const Expr>) {
      is_relied_on |= is_pinned(callee.parameters[position - first].name);
    });
    Expr& argument = call.operands[position];
    if (is_relied_on) {
      pin(argument);
    } else {
      use_of(program_, call, position) == Use::kValue ? add_value(argument) : add_parts(argument);
    }
  }
}

// Adds the parts on which the known range of `bounded` does not depend, such as what lies under a mask.
// Where more than the range may be relied on, those are only the wild parts.
void MutationSafety::add_masked(Expr& bounded, bool is_relied_on) {
  if (bounded.kind == kConstant) return;
  if (!is_bounded(bounded)) return pin(bounded);
  const Interval range = known_range(bounded);
  const std::function<void(Expr&)> search = [&](Expr& expr) {
    if (!is_application(expr)) return pin(expr);
    for (size_t position = 0; position < expr.operands.size(); ++position) {
      Expr& operand = expr.operands[position];
      if (operand.kind == kConstant) continue;
      Expr part = std::exchange(operand, {.kind = kVariable, .type = operand.type});
      const bool is_masked = known_range(bounded).within(range);
      operand = std::move(part);
      is_masked && (!is_relied_on || reads_wild(operand)) ? add_value(operand, expr.op->operands[position])
                                                          : search(operand);
    }
  };
  search(bounded);
}

// Code that already runs under a random condition bears any other.
void MutationSafety::add_condition(const Stmt& stmt, Expr& condition) {
  const bool is_random = reads_wild(condition) && !any_node(condition, is_builtin) && !waits_for_others(stmt);
  is_random || !is_delicate(*function_, stmt) ? add_value(condition) : pin(condition);
}

void MutationSafety::add_operands(Intrinsic& intrinsic, bool is_relied_on) {
  const IntrinsicRow& row = *intrinsic.row;
  const Effects& effects = row.effects;
  // Competing threads must agree on these, and partners on what they signal.
  const bool must_agree = effects.reads && effects.writes && !row.commutes && intrinsic.results.empty();
  const bool takes_data = !is_relied_on && !must_agree && (!effects.orders || row.role == Role::kCollective);
  for (size_t position = 0; position < intrinsic.operands.size(); ++position) {
    const Parameter& parameter = row.parameter(position);
    Expr& operand = intrinsic.operands[position];
    const bool is_mask = position == 0 && effects.convergence == Group::kMaskedWarp;
    const bool is_free = use_of(parameter) == Use::kValue && parameter.value.domain.kind == Domain::Kind::kAny &&
                         parameter.set_bits == 0;
    if (row.role == Role::kAtomic && position == 0) {
      add_parts(operand);
    } else if (takes_data && is_free && !is_mask) {
      add_value(operand);
    } else if (parameter.kind == Parameter::Kind::kMemory) {
      pin_indices(operand);
    } else if (!is_free && (operand.kind == kVariable || operand.type.scalar == Scalar::kBool)) {
      // No mask guards it, so even what looks random holds a chosen value.
      for_each_node(operand, [&](const Expr& node) {
        if (node.kind == kVariable) pinned_.insert(node.name);
      });
    } else {
      pin(operand);
    }
  }
}

std::vector<FreeOperand> MutationSafety::sites_in(const Function& function, Stmt& stmt) {
  function_ = &function;
  if (auto* assign = std::get_if<Assign>(&stmt.node)) {
    is_private(function, assign->place) ? add_parts(assign->place) : pin_indices(assign->place);
    is_pinned(base_name(assign->place)) ? pin(assign->value) : add_value(assign->value);
  } else if (auto* evaluate = std::get_if<Evaluate>(&stmt.node)) {
    add_parts(evaluate->call);
  } else if (auto* branch = std::get_if<If>(&stmt.node)) {
    add_condition(stmt, branch->condition);
  } else if (auto* loop = std::get_if<Loop>(&stmt.node)) {
    const bool is_relied_on = is_delicate(function, stmt);
    add_masked(loop->start, is_relied_on);
    add_masked(loop->limit, is_relied_on);
    if (loop->stride) pin(*loop->stride);
    if (loop->condition) add_condition(stmt, *loop->condition);
    if (loop->side_entry) add_condition(stmt, *loop->side_entry);
  } else if (auto* selection = std::get_if<Switch>(&stmt.node)) {
    add_masked(selection->value, is_delicate(function, stmt));
  } else if (auto* exit = std::get_if<Return>(&stmt.node); exit != nullptr && exit->value) {
    is_pinned(function.name) ? pin(*exit->value) : add_value(*exit->value);
  } else if (auto* intrinsic = std::get_if<Intrinsic>(&stmt.node)) {
    add_operands(*intrinsic, sets_pinned(stmt));
  } else {
    for_each_operand(stmt, [&](const Expr& operand, Use) { pin(operand); });
  }
  return std::exchange(sites_, {});
}

}  // namespace warpdiff::mutation
