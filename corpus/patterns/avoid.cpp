#include "corpus/patterns/avoid.h"

#include <algorithm>
#include <functional>
#include <set>

#include "corpus/patterns/flow.h"
#include "corpus/patterns/remedy.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Finds every way to lay a pattern tree over a value, and collects the values under its cut.
class Matcher {
 public:
  explicit Matcher(const DataFlow& flow) : flow_(flow) {}

  std::set<const Expr*> cuts_at_root(const PatternNode& tree, const Expr& root) {
    cut_ = tree.is_cut ? &root : nullptr;
    return cuts_among(tree, root.operands);
  }

  std::set<const Expr*> cuts_among(const PatternNode& tree, std::span<const Expr> operands) {
    match_operands(tree, operands, 0, 0, [this] { cuts_.insert(cut_); });
    return cuts_;
  }

  std::set<const Expr*> cuts_at_operand(const PatternNode& node, const Expr& operand) {
    match(node, operand, [this] { cuts_.insert(cut_); });
    return cuts_;
  }

 private:
  using Then = std::function<void()>;
  // Backtracking is exponential at worst; a missed match only costs a duplicate hit.
  static constexpr int kMostSteps = 4000;

  void match(const PatternNode& node, const Expr& value, const Then& then) {
    if (++steps_ > kMostSteps) return;
    if (node.is_cut) {
      // Twins that were both made opaque would be twins again.
      if (!can_be_opaque(value) || (node.twin != 0 && !cuts_.empty())) return;
      cut_ = &value;
    }
    if (node.twin == 0) return match_labels(node, value, then);
    const auto [bound, is_first] = twins_.emplace(node.twin, &value);
    if (is_first) {
      match_labels(node, value, then);
      twins_.erase(node.twin);
    } else if (flow_.may_be_same(*bound->second, value)) {
      then();
    }
  }

  void match_labels(const PatternNode& node, const Expr& value, const Then& then) {
    if (node.labels.empty()) return then();
    if (node.labels.front() == kConstantLabel) return flow_.may_be_constant(value) ? then() : void();
    for (const Expr* origin : flow_.origins(value, DataFlow::Through::kForwarding)) {
      if (std::ranges::find(node.labels, label_for(*origin)) != node.labels.end()) {
        match_operands(node, origin->operands, 0, 0, then);
      }
    }
  }

  void match_operands(const PatternNode& node, std::span<const Expr> operands, size_t next, unsigned taken,
                      const Then& then) {
    if (next == node.operands.size()) return then();
    if (node.operands[next] == PatternNode{}) return match_operands(node, operands, next + 1, taken, then);
    for (size_t position = 0; position < operands.size(); ++position) {
      const unsigned bit = 1U << position;
      if ((taken & bit) != 0) continue;
      match(node.operands[next], operands[position],
            [&] { match_operands(node, operands, next + 1, taken | bit, then); });
    }
  }

  const DataFlow& flow_;
  std::map<int, const Expr*> twins_;
  const Expr* cut_ = nullptr;
  std::set<const Expr*> cuts_;
  int steps_ = 0;
};

}  // namespace

PatternSet::PatternSet(std::vector<Pattern> patterns) : patterns_(std::move(patterns)) {
  for (size_t index = 0; index < patterns_.size(); ++index) {
    for (const std::string& label : patterns_[index].tree.labels) by_root_label_[label].push_back(index);
  }
}

Treatment PatternSet::prescribe(const Program& program) const {
  if (patterns_.empty()) return {};
  const DataFlow flow(program);
  const Labels vocabulary = vocabulary_of(program);
  Treatment treatment;

  const auto for_each_pattern = [&](const std::string& root_label, const auto& visit) {
    const auto candidates = by_root_label_.find(root_label);
    if (candidates == by_root_label_.end()) return;
    for (const size_t index : candidates->second) {
      if (std::ranges::includes(vocabulary, patterns_[index].context)) visit(patterns_[index]);
    }
  };
  const auto cut_at = [&](const std::set<const Expr*>& cuts, const Pattern& pattern) {
    for (const Expr* cut : cuts) treatment[cut] = std::max(treatment[cut], pattern.remedy);
  };

  for (const Spelling& spelling : program.spellings) {
    for_each_pattern(std::string(info(spelling).label),
                     [&](const Pattern& pattern) { treatment[&spelling] = pattern.remedy; });
  }
  for (const Variable& global : program.globals) {
    if (!global.is_restrict) continue;
    for_each_pattern(kRestrictLabel, [&](const Pattern& pattern) { treatment[&global] = pattern.remedy; });
  }
  for_each_function(program, [&](const Function& function) {
    if (&function != &program.kernel) {
      for_each_pattern(label_for(function), [&](const Pattern& pattern) { treatment[&function] = pattern.remedy; });
    }
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (may_unroll(stmt)) {
        for_each_pattern(label_for(stmt), [&](const Pattern& pattern) {
          if (pattern.remedy == Remedy::kNoUnroll) treatment[&stmt] = pattern.remedy;
        });
      }
      if (const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node)) {
        // Stored patterns may be rooted at a warp operation's name.
        for_each_pattern(intrinsic->row->name, [&](const Pattern& pattern) {
          if (!pattern.tree.is_cut) cut_at(Matcher(flow).cuts_among(pattern.tree, intrinsic->operands), pattern);
        });
        for_each_pattern(intrinsic->row->fallback.kind, [&](const Pattern& pattern) {
          if (pattern.remedy == Remedy::kFallback && !intrinsic->row->fallback.row.empty())
            treatment[&stmt] = pattern.remedy;
        });
      }
      for (const auto& consumed : consumed_values(stmt)) {
        for_each_pattern(consumed.first, [&](const Pattern& pattern) {
          cut_at(Matcher(flow).cuts_at_operand(pattern.tree.operands.front(), *consumed.second), pattern);
        });
      }
    });
    for_each_expr(program, function.body, [&](const Expr& expr, Use use) {
      // Operands come first, so this takes back a cut that is already made.
      if (is_opaque(expr)) treatment.erase(expr.operands.data());
      if (use != Use::kValue) return;
      for_each_pattern(label_for(expr), [&](const Pattern& pattern) {
        cut_at(Matcher(flow).cuts_at_root(pattern.tree, expr), pattern);
      });
    });
  });
  return treatment;
}

bool PatternSet::avoid(Program& program) const {
  const Treatment treatment = prescribe(program);
  treat(program, treatment);
  return !treatment.empty();
}

std::optional<Program> with_workaround(Program program, const Pattern& pattern) {
  if (!PatternSet({pattern}).avoid(program)) return std::nullopt;
  return program;
}

}  // namespace warpdiff
