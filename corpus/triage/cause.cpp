#include "corpus/triage/cause.h"

#include <algorithm>

#include "corpus/patterns/remedy.h"
#include "corpus/triage/cure_tree.h"
#include "corpus/triage/generalise.h"
#include "generator/gen/generate.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// A pattern that touches more of what is generated would take a feature away, and claim other bugs as its own.
constexpr double kWidestReach = 0.25;

bool is_narrow(const Pattern& pattern) {
  constexpr int kSampleSize = 128;
  const GenerationOptions options = generation_options();
  const PatternSet alone({pattern});
  int touched = 0;
  for (int seed = 0; seed < kSampleSize; ++seed) {
    Program program = generate(seed, options).program;
    if (alone.avoid(program)) ++touched;
  }
  return touched <= kSampleSize * kWidestReach;
}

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

}  // namespace

std::optional<Specimen> worked_round(Specimen specimen, const Pattern& pattern) {
  if (!PatternSet({pattern}).avoid(specimen.program)) return std::nullopt;
  return specimen;
}

std::optional<Pattern> find_cause(const Specimen& reduced, Trial& trial) {
  const std::vector<Pattern> constructs = those_that_cure(construct_patterns(reduced.program), reduced, trial);
  // A bug in control flow is fragile, so a change to almost any expression cures it by accident. A cure at a rare
  // construct says more. A crash needs no pattern to be recognised, so its own stays tight and hides no other bug.
  if (!is_grouped_by_signature(trial.failure().outcome.verdict)) {
    if (const auto rare = std::ranges::find_if(constructs, is_narrow); rare != constructs.end()) return *rare;
  }
  if (constructs.empty() || !trial.is_dear()) {
    if (auto pattern = expression_cause(reduced, trial)) return pattern;
  }
  if (constructs.empty()) return std::nullopt;
  return in_context(constructs.front(), reduced.program);
}

}  // namespace warpdiff
