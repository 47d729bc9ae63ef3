// Mutators that rewrite one site of a statement.
#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/ir/usage.h"
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

using namespace gen;
using Rewritten = std::optional<Expr>;

// Rows drawn in search of one that needs no casts, which would stand between the operations.
constexpr int kDrawsForFit = 8;

bool is_constant(const Expr& expr) { return expr.kind == Expr::Kind::kConstant; }
bool is_computed(const Expr& expr) { return !is_constant(expr); }
bool is_operation(const Expr& expr) { return is_application(expr) && !is_cast(expr) && !expr.operands.empty(); }

Expr fitted(Context& context, Expr value, const Operand& wanted) {
  return guarded(cast(std::move(value), wanted.type), wanted, context.rng, context.swarm.features);
}

// Offers `rewrite` the sites that `suits` in random order, and keeps its first answer.
bool rewrite_site(MutationContext& mutation, const ProgramPoint& position, bool (*suits)(const Expr&),
                  const std::function<Rewritten(const FreeOperand&)>& rewrite) {
  std::vector<FreeOperand> sites = mutation.sites_at(position);
  std::erase_if(sites, [&](const FreeOperand& site) { return !suits(*site.expr); });
  if (sites.empty()) return false;
  mutation.enter(position);
  mutation.rng().shuffle(sites);
  for (const FreeOperand& site : sites) {
    Rewritten value = rewrite(site);
    if (!value) continue;
    Expr replacement = fitted(mutation.context, *std::move(value), site.wanted);
    if (replacement == *site.expr) continue;
    *site.expr = std::move(replacement);
    return true;
  }
  return false;
}

// The value before it was converted for its consumer.
const Expr& uncast(const Expr& value) {
  return is_cast(value) || (value.op != nullptr && value.op->family() == "bits") ? uncast(value.operands[0]) : value;
}

bool is_alike(Scalar left, Scalar right) {
  return bits_of(left) == bits_of(right) && is_float(left) == is_float(right);
}

// A row that gives something like `result` from something like `operand`, where a few draws find one.
const Op& row_between(Context& context, Scalar operand, Scalar result) {
  const Op* best = nullptr;
  int best_fit = -1;
  for (int draws = context.rng.between(2, kDrawsForFit); draws > 0 && best_fit < 3; --draws) {
    const Op& op = *context.rng.weighted(context.swarm.ops, [](const WeightedOp& row) { return row.weight; }).op;
    const bool takes_it =
        std::ranges::any_of(op.operands, [&](const Operand& wanted) { return is_alike(wanted.type, operand); });
    const int fit = (is_alike(op.result, result) ? 2 : 0) + (takes_it ? 1 : 0);
    if (fit > std::exchange(best_fit, std::max(fit, best_fit))) best = &op;
  }
  return *best;
}

// `op` on as many of the values as it takes, each where its type fits best, and on new operands for the rest.
Expr apply_to(Context& context, const Op& op, std::span<const Expr> values) {
  std::vector<std::optional<Expr>> given(op.operands.size());
  for (const Expr& value : values) {
    std::vector<size_t> open;
    for (size_t position = 0; position < given.size(); ++position) {
      if (!given[position] && !op.operands[position].domain.literal) open.push_back(position);
    }
    if (open.empty()) break;
    const size_t position = context.rng.weighted(open, [&](size_t candidate) {
      const Operand& wanted = op.operands[candidate];
      return (is_alike(wanted.type, value.type.scalar) ? 20 : 1) * (wanted.small_limit > 0 ? 1 : 3);
    });
    given[position] = fitted(context, value, op.operands[position]);
  }
  std::vector<Expr> operands;
  for (size_t position = 0; position < given.size(); ++position) {
    const Operand& wanted = op.operands[position];
    if (given[position]) {
      operands.push_back(*std::move(given[position]));
    } else if (wanted.type == Scalar::kBool && !wanted.domain.literal) {
      operands.push_back(expression(context, Scalar::kBool, 1));
    } else if (wanted.domain.literal || context.rng.percent(wanted.small_limit > 0 ? 65 : 35)) {
      operands.push_back(constant_for(wanted, context.rng));
    } else {
      operands.push_back(fitted(context, leaf(context, wanted.type), wanted));
    }
  }
  return operation(op, std::move(operands));
}

// Without their casts, and the largest first so that it is the last to be dropped.
std::vector<Expr> operands_by_size(const Expr& expr) {
  std::vector<Expr> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) operands.push_back(uncast(operand));
  std::ranges::stable_sort(operands, std::greater(),
                           [](const Expr& operand) { return is_constant(operand) ? -1 : count_operations(operand); });
  return operands;
}

// `op` on the same operands in the same order.
Expr with_row(Context& context, const Op& op, std::vector<Expr> operands) {
  for (size_t position = 0; position < operands.size(); ++position) {
    operands[position] = fitted(context, std::move(operands[position]), op.operands[position]);
  }
  return operation(op, std::move(operands));
}

// The type that a row is named for.
Scalar named_type(const Op& op) { return *find_scalar(std::string_view(op.name).substr(op.name.rfind('.') + 1)); }

const Op* same_family_for(const Context& context, const Expr& expr, Scalar type) {
  const Op* op = find_op(std::string(expr.op->family()).append(".").append(info(type).name));
  const bool is_usable = op != nullptr && op->weight > 0 && context.swarm.has(type) &&
                         context.swarm.target.meets(op->needs) && op->operands.size() == expr.operands.size();
  return is_usable ? op : nullptr;
}

bool change_type(MutationContext& mutation, const ProgramPoint& position, bool (*is_wanted)(Scalar from, Scalar to)) {
  Context& context = mutation.context;
  return rewrite_site(mutation, position, is_application, [&](const FreeOperand& site) -> Rewritten {
    const Expr& expr = *site.expr;
    const Scalar from = is_cast(expr) ? expr.type.scalar : named_type(*expr.op);
    auto types = kScalars;
    context.rng.shuffle(types);
    for (const ScalarInfo& to : types) {
      if (!is_wanted(from, to.scalar) || !context.swarm.has(to.scalar)) continue;
      if (is_cast(expr)) return convert(expr.operands[0], to.scalar);
      if (const Op* op = same_family_for(context, expr, to.scalar)) return with_row(context, *op, expr.operands);
    }
    return std::nullopt;
  });
}

// Every row for a type like `from` becomes its family's row for `to`.
Expr retyped(Context& context, const Expr& expr, Scalar from, Scalar to) {
  if (is_cast(expr) && is_alike(expr.type.scalar, from)) return retyped(context, expr.operands[0], from, to);
  if (!is_operation(expr) || !is_alike(named_type(*expr.op), from)) return expr;
  const Op* op = same_family_for(context, expr, to);
  std::vector<Expr> operands;
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    const bool is_guarded = expr.op->operands[position].domain.kind != Domain::Kind::kAny;
    operands.push_back(is_guarded ? expr.operands[position] : retyped(context, expr.operands[position], from, to));
  }
  return with_row(context, op != nullptr ? *op : *expr.op, std::move(operands));
}

Word nearby_bits(const Expr& number, Rng& rng) {
  const Word bits = number.bits;
  const Word one_bit = Word{1} << rng.below(bits_of(number.type.scalar));
  return rng.pick({bits + 1, bits - 1, ~bits, 0 - bits, bits << 1, bits >> 1, bits ^ one_bit, one_bit, one_bit - 1});
}

// The donor's tree on this program's values, with equal leaves staying equal.
void rebind(Context& context, Expr& expr, std::vector<std::pair<Expr, Expr>>& leaves) {
  if (is_constant(expr)) return;
  if (is_application(expr) || expr.kind == Expr::Kind::kChoose) {
    for (Expr& operand : expr.operands) rebind(context, operand, leaves);
    return;
  }
  if (expr.kind == Expr::Kind::kBuiltin) return;  // Its small range may stand in for a guard.
  auto known = std::ranges::find(leaves, expr, &std::pair<Expr, Expr>::first);
  if (known == leaves.end()) known = leaves.insert(known, {expr, leaf(context, expr.type.scalar)});
  expr = known->second;
}

const Expr* tree_of(const Program& donor, Rng& rng) {
  constexpr int kLargestTree = 7;
  std::vector<const Expr*> trees;
  for_each_function(donor, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      for_each_own_node(stmt, [&](const Expr& expr) {
        if (is_operation(expr) && count_operations(expr) <= kLargestTree) trees.push_back(&expr);
      });
    });
  });
  if (trees.empty()) return nullptr;
  return rng.weighted(trees, [](const Expr* tree) { return count_operations(*tree) * count_operations(*tree); });
}

}  // namespace

bool change_operation(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) {
    const std::vector<Expr> operands = operands_by_size(*site.expr);
    const Op& op = row_between(mutation.context, operands[0].type.scalar, site.wanted.type);
    return apply_to(mutation.context, op, operands);
  });
}

// Rows of one feature with the same types are mostly variants of each other.
bool change_to_relative(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) -> Rewritten {
    const Op& old = *site.expr->op;
    std::vector<const Op*> relatives;
    for (const WeightedOp& row : mutation.context.swarm.ops_by_result[static_cast<size_t>(old.result)]) {
      const bool takes_same = std::ranges::equal(row.op->operands, old.operands, {}, &Operand::type, &Operand::type);
      if (row.op != &old && row.op->feature == old.feature && takes_same) relatives.push_back(row.op);
    }
    if (relatives.empty()) return std::nullopt;
    return with_row(mutation.context, *mutation.rng().pick(relatives), site.expr->operands);
  });
}

bool change_sign(MutationContext& mutation, const ProgramPoint& position) {
  return change_type(mutation, position, [](Scalar from, Scalar to) { return from != to && is_alike(from, to); });
}

bool change_width(MutationContext& mutation, const ProgramPoint& position) {
  return change_type(mutation, position, [](Scalar from, Scalar to) {
    return bits_of(from) != bits_of(to) && is_float(from) == is_float(to) && to != Scalar::kBool;
  });
}

bool retype_tree(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) -> Rewritten {
    const Scalar from = named_type(*site.expr->op);
    const Scalar to = mutation.rng().pick(kScalars).scalar;
    if (to == from || to == Scalar::kBool || !same_family_for(mutation.context, *site.expr, to)) return std::nullopt;
    return retyped(mutation.context, *site.expr, from, to);
  });
}

bool change_constant(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_constant, [&](const FreeOperand& site) {
    Rng& rng = mutation.rng();
    return rng.percent(50) ? constant_for(site.wanted, rng) : constant(site.wanted.type, nearby_bits(*site.expr, rng));
  });
}

// A leaf becomes another value, a repeat of a neighbour or a constant: each has its own form of the instruction.
bool change_operand(MutationContext& mutation, const ProgramPoint& position) {
  Context& context = mutation.context;
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) -> Rewritten {
    Expr expr = *site.expr;
    const size_t changed = context.rng.below(expr.operands.size());
    const Operand& wanted = expr.op->operands[changed];
    Expr& operand = expr.operands[changed];
    if (count_operations(operand) > 1) return std::nullopt;
    const Expr other = context.rng.pick(expr.operands);
    if (wanted.type != Scalar::kBool && std::ranges::count_if(expr.operands, is_computed) > 1 &&
        context.rng.percent(50)) {
      operand = constant_for(wanted, context.rng);
    } else {
      const bool repeats = expr.op->feature != Feature::kCore && is_computed(other) && count_operations(other) <= 1 &&
                           context.rng.percent(40);
      operand = fitted(context, repeats ? other : leaf(context, wanted.type), wanted);
    }
    return expr;
  });
}

bool swap_operands(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) -> Rewritten {
    std::vector<Expr> operands = site.expr->operands;
    const size_t first = mutation.rng().below(operands.size());
    const size_t second = (first + 1) % operands.size();
    const std::vector<Operand>& wanted = site.expr->op->operands;
    if (wanted[first].type != wanted[second].type || wanted[first].domain.literal || wanted[second].domain.literal) {
      return std::nullopt;
    }
    std::swap(operands[first], operands[second]);
    return with_row(mutation.context, *site.expr->op, std::move(operands));
  });
}

bool insert_operation(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_computed, [&](const FreeOperand& site) {
    const Expr& value = mutation.rng().percent(80) ? uncast(*site.expr) : *site.expr;
    return apply_to(mutation.context, row_between(mutation.context, value.type.scalar, site.wanted.type), {&value, 1});
  });
}

bool delete_operation(MutationContext& mutation, const ProgramPoint& position) {
  const auto is_step = [](const Expr& expr) { return is_operation(expr) || expr.kind == Expr::Kind::kChoose; };
  return rewrite_site(mutation, position, is_step, [&](const FreeOperand& site) -> Rewritten {
    if (mutation.safety().has_open_index(*position.function, *site.expr) && !is_operation(*site.expr)) return {};
    if (site.wanted.domain.kind != Domain::Kind::kAny) return constant_for(site.wanted, mutation.rng());
    return operands_by_size(*site.expr)[0];
  });
}

bool regrow_tree(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_operation, [&](const FreeOperand& site) {
    // It reads what the old tree read, so that those values stay live.
    for (Object& object : mutation.context.frame.objects) {
      object.unread = any_node(*site.expr, [&](const Expr& node) { return node == object.place; });
    }
    return expression(mutation.context, site.wanted.type, std::min(count_operations(*site.expr), 2));
  });
}

bool splice_tree(MutationContext& mutation, const ProgramPoint& position) {
  return rewrite_site(mutation, position, is_computed, [&](const FreeOperand& site) -> Rewritten {
    const Expr* original = count_operations(*site.expr) <= 2 ? tree_of(mutation.donor, mutation.rng()) : nullptr;
    if (original == nullptr) return std::nullopt;
    Expr tree = *original;
    // What stood here feeds the tree.
    const Expr* first = &tree;
    while (is_application(*first) && !first->operands.empty()) first = first->operands.data();
    std::vector<std::pair<Expr, Expr>> leaves = {{*first, cast(*site.expr, first->type.scalar)}};
    rebind(mutation.context, tree, leaves);
    return tree;
  });
}

}  // namespace warpdiff::mutation
