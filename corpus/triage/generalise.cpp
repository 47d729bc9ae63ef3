#include "corpus/triage/generalise.h"

#include <algorithm>
#include <set>

#include "corpus/triage/cause.h"
#include "corpus/triage/slice.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// So many kinds of consumer must go wrong on a value before the blame moves to the value itself.
constexpr size_t kManyConsumers = 2;
// For a program of one statement; a larger one costs more to try.
constexpr size_t kMostStandIns = 36;

// Variations on the reduced program, each with what it would prove by failing.
template <typename Lesson>
class Variations {
 public:
  void add(Program program, Lesson lesson) {
    if (auto specimen = specimen_of(std::move(program))) {
      specimens_.push_back(std::move(*specimen));
      lessons_.push_back(std::move(lesson));
    }
  }

  // Those that fail and that the pattern made from their lesson cures: any other has met another bug.
  template <typename PatternFor>
  std::vector<Lesson> lessons(Trial& trial, PatternFor pattern_for) const {
    const std::vector<bool> failed = trial.fails(specimens_);
    std::vector<Specimen> treated;
    std::vector<const Lesson*> suspects;
    for (size_t index = 0; index < specimens_.size(); ++index) {
      if (!failed[index]) continue;
      if (auto specimen = worked_round(specimens_[index], pattern_for(lessons_[index]))) {
        treated.push_back(std::move(*specimen));
        suspects.push_back(&lessons_[index]);
      }
    }
    const std::vector<bool> cured = trial.passes(treated);
    std::vector<Lesson> learnt;
    for (size_t index = 0; index < suspects.size(); ++index) {
      if (cured[index]) learnt.push_back(*suspects[index]);
    }
    return learnt;
  }

 private:
  std::vector<Specimen> specimens_;
  std::vector<Lesson> lessons_;
};

Pattern under_any_consumer(const CureTree& tree, Remedy remedy) {
  return {.tree = pattern_tree_cut_at_root(tree), .remedy = remedy};
}

Program with_only_output(Program program, Expr value) {
  std::erase_if(program.kernel.body, [&](const Stmt& stmt) { return stores_output(program, stmt); });
  Stmt store = store_to_new_output(program, std::move(value));
  program.kernel.body.push_back(std::move(store));
  return program;
}

// Consumers that rely on what the compiler believes about a value's sign, range and bits, by their kind.
std::vector<std::pair<std::string, Expr>> consumers_of(const Expr& value) {
  std::vector<std::pair<std::string, Expr>> consumers;
  for (const Scalar type : kIntegers) {
    if (bits_of(type) != bits_of(value.type.scalar)) continue;
    const Expr typed = convert(value, type);
    const Word half = bits_of(type) / 2;
    for (const char* family : {"shl", "shr"}) {
      consumers.emplace_back("shift", binary(family, typed, constant(Scalar::kU32, half - 1)));
    }
    consumers.emplace_back("compare", binary("lt", typed, constant(type, 1)));
    consumers.emplace_back("compare", binary("gt", typed, constant(type, Word{1} << half)));
    consumers.emplace_back("max", binary("max", typed, constant(type, 5)));
    consumers.emplace_back("divide", binary("div", typed, constant(type, 4)));
    const Expr divisor = convert(binary("or", builtin(Builtin::kThread), constant(Scalar::kU32, 1)), type);
    consumers.emplace_back("divide", binary("rem", typed, divisor));
    consumers.emplace_back("mask", binary("and", typed, constant(type, Word{3} << (bits_of(type) - 2))));
    consumers.emplace_back("convert", binary("and", typed, constant(type, low_mask(static_cast<int>(half)))));
    for (const Scalar to : {Scalar::kI16, Scalar::kI64}) consumers.emplace_back("convert", convert(typed, to));
    consumers.emplace_back("float", convert(typed, Scalar::kF32));
  }
  return consumers;
}

// The smallest part of the tree that goes wrong whatever consumes it.
const CureTree* find_culprit(const CureTree& tree, const Specimen& reduced, Remedy remedy, Trial& trial) {
  for (const CureTree& operand : tree.operands) {
    if (operand.operands.empty()) continue;
    if (const CureTree* deeper = find_culprit(operand, reduced, remedy, trial)) return deeper;
    if (!operand.cures || !is_integer(operand.expr->type.scalar)) continue;
    Variations<std::string> variations;
    for (auto& [kind, consumer] : consumers_of(*operand.expr)) {
      variations.add(with_only_output(reduced.program, std::move(consumer)), kind);
    }
    const auto kinds =
        variations.lessons(trial, [&](const std::string&) { return under_any_consumer(operand, remedy); });
    if (std::set(kinds.begin(), kinds.end()).size() >= kManyConsumers) return &operand;
  }
  return nullptr;
}

bool is_like(Scalar one, Scalar other) { return bits_of(one) == bits_of(other) && is_float(one) == is_float(other); }

// Rows that could stand where `op` does: those of its own family and feature first, then the common ones.
std::vector<const Op*> stand_ins(const Op& op, size_t most) {
  std::vector<const Op*> rows;
  for (const Op& row : all_ops()) {
    const bool fits = is_like(row.result, op.result) && row.group == op.group &&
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
      if (use != Use::kValue || !substitution.places.contains(values[index++])) return;
      std::vector<Expr> operands = std::move(expr.operands);
      for (size_t position = 0; position < operands.size(); ++position) {
        operands[position] = convert(std::move(operands[position]), substitution.row->operands[position].type);
      }
      expr = convert(operation(*substitution.row, std::move(operands)), expr.type.scalar);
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

}  // namespace

std::optional<Program> culprit_alone(const Program& reduced, const Pattern& pattern) {
  if (!pattern.tree.is_cut) return std::nullopt;
  const Treatment cuts = PatternSet({pattern}).prescribe(reduced);
  for (const Expr* value : values_of(reduced)) {
    if (cuts.contains(value)) return with_only_output(reduced, *value);
  }
  return std::nullopt;
}

Pattern generalise(const CureTree& tree, const Specimen& reduced, Remedy remedy, Trial& trial) {
  Pattern exact = {.tree = pattern_tree(tree), .remedy = remedy};
  if (trial.is_dear()) return exact;
  // Only in straight-line code can a value be handed to another consumer and stay what it was.
  const bool is_straight = constructs_of(reduced.program).empty();
  if (const CureTree* culprit = is_straight ? find_culprit(tree, reduced, remedy, trial) : nullptr) {
    return with_other_operations(under_any_consumer(*culprit, remedy), *culprit, reduced, trial);
  }
  return with_other_operations(std::move(exact), tree, reduced, trial);
}

}  // namespace warpdiff
