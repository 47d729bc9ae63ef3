#include "corpus/triage/cause.h"

#include <algorithm>

#include "corpus/patterns/remedy.h"
#include "corpus/triage/cure_tree.h"
#include "corpus/triage/generalise.h"
#include "corpus/triage/reach.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Remedies for whole constructs, the stronger first.
std::vector<Pattern> construct_patterns(const Program& program) {
  std::vector<Pattern> patterns;
  const auto add = [&](PatternNode tree, Remedy remedy) {
    Pattern pattern = {.tree = std::move(tree), .remedy = remedy};
    if (std::ranges::find(patterns, pattern) == patterns.end()) patterns.push_back(std::move(pattern));
  };
  for_each_function(program, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (may_unroll(stmt)) add({.labels = {label_for(stmt)}}, Remedy::kNoUnroll);
      if (std::holds_alternative<Assign>(stmt.node) || std::holds_alternative<Return>(stmt.node)) return;
      for_each_operand(stmt, [&](const Expr& operand, Use use) {
        if (use != Use::kValue) return;
        add({.labels = {label_for(stmt, operand)}, .operands = {{.is_cut = true}}}, Remedy::kOpaqueLane);
      });
    });
  });
  for (const Function& function : program.functions) {
    add({.labels = {label_for(function)}}, function.inlining == Inlining::kNever ? Remedy::kInline : Remedy::kNoInline);
  }
  return patterns;
}

std::vector<Pattern> those_that_cure(std::vector<Pattern> patterns, const Specimen& reduced, Trial& trial) {
  std::vector<Pattern> tried;
  std::vector<Specimen> treated;
  for (Pattern& pattern : patterns) {
    if (auto specimen = worked_round(reduced, pattern)) {
      treated.push_back(std::move(*specimen));
      tried.push_back(std::move(pattern));
    }
  }
  const std::vector<bool> cured = trial.passes(treated);
  std::vector<Pattern> curing;
  for (size_t index = 0; index < tried.size(); ++index) {
    if (cured[index]) curing.push_back(std::move(tried[index]));
  }
  return curing;
}

Pattern in_context(Pattern pattern, const Program& program) {
  pattern.context = constructs_of(program);
  if (!is_narrow(pattern)) pattern.context = vocabulary_of(program);
  return pattern;
}

std::optional<Pattern> expression_cause(const Specimen& reduced, Trial& trial) {
  for (const Remedy remedy : {Remedy::kOpaque, Remedy::kOpaqueLane}) {
    const std::optional<CureTree> tree = find_cure_tree(reduced, remedy, trial);
    if (!tree) continue;
    const Pattern general = in_context(generalise(*tree, reduced, remedy, trial), reduced.program);
    const Pattern exact = in_context({.tree = pattern_tree(*tree), .remedy = remedy}, reduced.program);
    std::vector<Pattern> curing = those_that_cure({general, exact}, reduced, trial);
    if (!curing.empty()) return std::move(curing.front());
  }
  return std::nullopt;
}

// A lone constant or load that cures says little: opaque values change all the code around them.
bool relates_operations(const PatternNode& tree) {
  return std::ranges::any_of(tree.operands,
                             [](const PatternNode& one) { return !one.operands.empty() || one.twin != 0; });
}

bool is_at_loop(const Pattern& pattern, const std::string& construct) {
  return construct.ends_with("loop") && pattern.tree.labels.front().ends_with(construct);
}

}  // namespace

std::optional<Specimen> worked_round(Specimen specimen, const Pattern& pattern) {
  if (!PatternSet({pattern}).avoid(specimen.program)) return std::nullopt;
  return specimen;
}

Cause find_cause(const Specimen& reduced, Trial& trial) {
  const Program& program = reduced.program;
  std::vector<Pattern> cures = those_that_cure(construct_patterns(program), reduced, trial);
  Cause cause = {.construct = rare_construct_of(program)};
  // A crash needs no pattern to be recognised, so its own stays tight and hides no other bug.
  const bool has_signature = is_grouped_by_signature(trial.failure().outcome.verdict);
  for (const Pattern& pattern : cures) {
    // A bug in a loop is fragile, so that a change to almost any expression cures it by accident.
    if (!has_signature && is_at_loop(pattern, cause.construct)) return {pattern, cause.construct};
  }
  if (cures.empty() || !trial.is_dear()) cause.pattern = expression_cause(reduced, trial);
  const Labels constructs = constructs_of(program);
  if (constructs.empty() || (cause.pattern && relates_operations(cause.pattern->tree))) return {cause.pattern};

  // Any of these cures may be an accident, so the least of them is taken, and kept to programs just like this one.
  if (cause.pattern) cures.push_back(*cause.pattern);
  for (Pattern& pattern : cures) pattern.context = vocabulary_of(program);
  if (!cures.empty()) cause.pattern = std::ranges::min(cures, {}, reach_of);
  if (!has_signature) cause.shunned = narrow_context_of(program);
  return cause;
}

}  // namespace warpdiff
