#include "corpus/triage/generalise.h"

#include <algorithm>
#include <set>

#include "corpus/triage/variations.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// For a program of one statement; a larger one costs more to try.
constexpr size_t kMostStandIns = 36;

bool is_like(Scalar one, Scalar other) { return bits_of(one) == bits_of(other) && is_float(one) == is_float(other); }

// Rows that could stand where `op` does: those of its own family and feature first, then the common ones.
std::vector<const Op*> stand_ins(const Op& op, size_t most) {
  std::vector<const Op*> rows;
  for (const Op& row : all_ops()) {
    const bool fits = is_like(row.result, op.result) &&
                      std::ranges::equal(row.operands, op.operands, is_like, &Operand::type, &Operand::type);
    if (fits && &row != &op && row.weight > 0 && kDefaultTarget.meets(row.needs)) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater<>(), [&](const Op* row) {
    return std::tuple(row->family() == op.family(), row->feature == op.feature, row->weight);
  });
  rows.resize(std::min(rows.size(), most));
  return rows;
}

// Some operations of the tree, all of one row, and a row to put in their place.
struct Substitution {
  std::set<const Expr*> places;
  const Op* row;
};

Program substituted(const Program& program, const Substitution& substitution) {
  const std::vector<const Expr*> values = values_of(program);
  Program copy = program;
  size_t index = 0;
  for_each_function(copy, [&](Function& function) {
    for_each_expr(copy, function.body, [&](Expr& expr, Use use) {
      if (use == Use::kValue && substitution.places.contains(values[index++])) {
        expr = with_row(std::move(expr), *substitution.row);
      }
    });
  });
  return copy;
}

void admit(PatternNode& node, const CureTree& tree, const Substitution& substitution) {
  const std::string& name = substitution.row->name;
  if (!tree.operands.empty() && substitution.places.contains(tree.expr) &&
      std::ranges::find(node.labels, name) == node.labels.end()) {
    node.labels.push_back(name);
  }
  for (size_t index = 0; index < tree.operands.size(); ++index) {
    admit(node.operands[index], tree.operands[index], substitution);
  }
}

void collect_operations(const CureTree& tree, std::vector<const Expr*>& operations) {
  if (tree.operands.empty()) return;
  operations.push_back(tree.expr);
  for (const CureTree& operand : tree.operands) collect_operations(operand, operations);
}

// Each operation alone, and together with the others of its row: min(min()) may have a twin in max(max()).
std::vector<std::set<const Expr*>> groups_to_vary(const CureTree& tree) {
  std::vector<const Expr*> operations;
  collect_operations(tree, operations);
  std::vector<std::set<const Expr*>> groups;
  for (const Expr* one : operations) {
    std::set<const Expr*> alike;
    std::ranges::copy_if(operations, std::inserter(alike, alike.end()),
                         [&](const Expr* other) { return other->op == one->op; });
    for (const std::set<const Expr*>& group : {std::set{one}, alike}) {
      if (std::ranges::find(groups, group) == groups.end()) groups.push_back(group);
    }
  }
  return groups;
}

}  // namespace

Expr with_row(Expr applied, const Op& row) {
  std::vector<Expr> operands = std::move(applied.operands);
  for (size_t position = 0; position < operands.size(); ++position) {
    operands[position] = convert(std::move(operands[position]), row.operands[position].type);
  }
  return convert(operation(row, std::move(operands)), applied.type.scalar);
}

Pattern with_other_operations(Pattern pattern, const CureTree& tree, const Specimen& reduced, Trial& trial) {
  Variations<Substitution> variations;
  const size_t most = kMostStandIns / std::clamp<size_t>(count_statements(reduced.program), 1, 4);
  for (const auto& places : groups_to_vary(tree)) {
    for (const Op* row : stand_ins(*(*places.begin())->op, most)) {
      variations.add(substituted(reduced.program, {places, row}), {places, row});
    }
  }
  const auto widened = [&](const Substitution& substitution) {
    Pattern wider = pattern;
    admit(wider.tree, tree, substitution);
    return wider;
  };
  for (const Substitution& substitution : variations.lessons(trial, widened)) pattern = widened(substitution);
  return pattern;
}

}  // namespace warpdiff
