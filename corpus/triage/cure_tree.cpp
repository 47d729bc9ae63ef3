#include "corpus/triage/cure_tree.h"

#include <algorithm>
#include <set>

#include "corpus/patterns/flow.h"
#include "corpus/patterns/remedy.h"
#include "generator/ir/sign_change.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using Cures = std::set<const Expr*>;

// Each try at a dear failure is a compile of its own, and often a new process.
constexpr size_t kMostDearTries = 32;
constexpr size_t kDeepestTree = 6;

bool is_operation(const Expr& expr) {
  return expr.kind == Expr::Kind::kApply && !is_sign_change(expr) && !is_opaque(expr);
}

int count_cures(const CureTree& tree) {
  int count = tree.cures ? 1 : 0;
  for (const CureTree& operand : tree.operands) count += count_cures(operand);
  return count;
}

class TreeBuilder {
 public:
  TreeBuilder(const Program& program, Cures cures) : flow_(program), cures_(std::move(cures)) {}

  CureTree tree_at(const Expr& root) {
    leaves_.clear();
    CureTree tree = grow(root);
    collect_operands(tree);
    mark_twins();
    return tree;
  }

 private:
  CureTree grow(const Expr& operation) {
    path_.push_back(&operation);
    CureTree tree = {.expr = &operation};
    for (const Expr& operand : operation.operands) tree.operands.push_back(branch(operand));
    path_.pop_back();
    return tree;
  }

  // Of the things that the operand may be a copy of, the one that matters most.
  CureTree branch(const Expr& operand) {
    const std::vector<const Expr*> origins = flow_.origins(operand, DataFlow::Through::kCopies);
    CureTree best = {.expr = origins.back(), .cures = cures_.contains(&operand)};
    int best_count = best.cures ? 0 : 1;
    for (const Expr* origin : origins) {
      if (!is_operation(*origin) || path_.size() == kDeepestTree || std::ranges::count(path_, origin) > 0) continue;
      CureTree grown = grow(*origin);
      grown.cures = cures_.contains(&operand);
      if (const int count = count_cures(grown); count >= best_count && count > 0) {
        best = std::move(grown);
        best_count = count + 1;
      }
    }
    return best;
  }

  void collect_operands(CureTree& tree) {
    for (CureTree& operand : tree.operands) {
      if (operand.operands.empty() && operand.expr->kind != Expr::Kind::kConstant) leaves_.push_back(&operand);
      collect_operands(operand);
    }
  }

  // A leaf that cures matters either as the twin of another or for what it is.
  void mark_twins() {
    int twins = 0;
    for (CureTree* one : leaves_) {
      for (CureTree* other : leaves_) {
        if (one == other || !one->cures || other->twin != 0 || !flow_.may_be_same(*one->expr, *other->expr)) continue;
        if (one->twin == 0) one->twin = ++twins;
        other->twin = one->twin;
      }
    }
  }

  DataFlow flow_;
  Cures cures_;
  std::vector<const Expr*> path_;  // A value can feed itself through a loop or recursion.
  std::vector<CureTree*> leaves_;
};

// A cut between two operations takes the least from the optimiser; after that, one at a twin, then at a constant.
int merit_of_cut(const CureTree& node) {
  if (!node.cures) return 0;
  if (!node.operands.empty()) return 3;
  return node.twin != 0 ? 2 : 1;
}

void find_best_cut(const CureTree& tree, const CureTree*& best) {
  for (const CureTree& operand : tree.operands) {
    if (merit_of_cut(operand) > merit_of_cut(*best)) best = &operand;
  }
  for (const CureTree& operand : tree.operands) find_best_cut(operand, best);
}

const CureTree* best_cut_in(const CureTree& tree) {
  static const CureTree nowhere;
  const CureTree* cut = &nowhere;
  find_best_cut(tree, cut);
  return cut;
}

// A constant that cures may be a bystander's.
std::pair<int, int> merit_of(const CureTree& tree) { return {count_cures(tree), merit_of_cut(*best_cut_in(tree))}; }

PatternNode pattern_node(const CureTree& tree, const CureTree* cut) {
  PatternNode node = {.twin = tree.twin, .is_cut = &tree == cut};
  // Any value of its type could stand for a load that cures, unless nothing else does.
  const bool is_telling_leaf = tree.cures && tree.twin == 0 && (node.is_cut || !tree.expr->is_place());
  const bool matters_in_itself = !tree.operands.empty() || is_telling_leaf;
  if (matters_in_itself) node.labels = {label_for(*tree.expr)};
  for (const CureTree& operand : tree.operands) node.operands.push_back(pattern_node(operand, cut));
  return node;
}

}  // namespace

std::vector<const Expr*> values_of(const Program& program) {
  std::vector<const Expr*> values;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use use) {
      if (use == Use::kValue) values.push_back(&expr);
    });
  });
  return values;
}

CuringValues try_every_value(const Specimen& reduced, Remedy remedy, Trial& trial) {
  const std::vector<const Expr*> values = values_of(reduced.program);
  std::vector<const Expr*> tried;
  std::vector<Specimen> treated;
  for (size_t index = 0; index < values.size(); ++index) {
    if (!can_be_opaque(*values[index]) || (trial.is_dear() && tried.size() == kMostDearTries)) continue;
    Program& copy = treated.emplace_back(reduced).program;
    treat(copy, {{values_of(copy)[index], remedy}});
    tried.push_back(values[index]);
  }
  const std::vector<bool> cured = trial.passes(treated);
  CuringValues curing;
  for (size_t index = 0; index < tried.size(); ++index) {
    if (!cured[index]) continue;
    curing.values.insert(tried[index]);
    curing.twins.push_back(std::move(treated[index].program));
  }
  return curing;
}

std::optional<CureTree> cure_tree_of(const Program& reduced, const std::set<const Expr*>& curing) {
  TreeBuilder builder(reduced, curing);
  std::optional<CureTree> best;
  // Operands come before their consumers, so of two trees with the same cures the smaller is kept.
  for (const Expr* value : values_of(reduced)) {
    if (!is_operation(*value)) continue;
    CureTree tree = builder.tree_at(*value);
    if (count_cures(tree) > 0 && (!best || merit_of(tree) > merit_of(*best))) best = std::move(tree);
  }
  return best;
}

PatternNode pattern_tree_cut_at_root(const CureTree& tree) { return pattern_node(tree, &tree); }

PatternNode pattern_tree(const CureTree& tree) { return pattern_node(tree, best_cut_in(tree)); }

}  // namespace warpdiff
