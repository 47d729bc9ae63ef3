#include "corpus/triage/cause.h"

#include <algorithm>

#include "corpus/patterns/remedy.h"
#include "corpus/triage/culprit.h"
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
      const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
      if (intrinsic != nullptr && !intrinsic->row->fallback.row.empty())
        add({.labels = {intrinsic->row->fallback.kind}}, Remedy::kFallback);
      if (std::holds_alternative<Assign>(stmt.node) || std::holds_alternative<Return>(stmt.node)) return;
      for (const auto& [role, value] : consumed_values(stmt))
        add({.labels = {role}, .operands = {{.is_cut = true}}}, Remedy::kOpaqueLane);
    });
  });
  for (const Function& function : program.functions) {
    add({.labels = {label_for(function)}}, function.inlining == Inlining::kNever ? Remedy::kInline : Remedy::kNoInline);
  }
  for (const Spelling spelling : program.spellings)
    add({.labels = {std::string(info(spelling).label)}}, Remedy::kPlainSpelling);
  if (std::ranges::any_of(program.globals, &Variable::is_restrict))
    add({.labels = {kRestrictLabel}}, Remedy::kNoRestrict);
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

// `node` is what a pattern has in the tree's place.
void add_cures(const CureTree& tree, const PatternNode& node, Remedy remedy, std::vector<Cure>& cures) {
  for (size_t index = 0; index < tree.operands.size(); ++index) {
    const PatternNode& operand = node.operands[index];
    const CureTree& branch = tree.operands[index];
    std::vector<std::string> producer = operand.labels;
    if (operand.twin != 0) producer = {kRepeatedValue};
    if (branch.expr->kind == Expr::Kind::kConstant) producer = {constant_label(branch.expr->bits)};
    if (branch.cures && !producer.empty()) cures.push_back({remedy, node.labels, std::move(producer)});
    add_cures(branch, operand, remedy, cures);
  }
}

// An intrinsic is no part of any tree of operations.
void add_cures_at_intrinsics(const Program& program, const CuringValues& curing, Remedy remedy, Remedies& found) {
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    for (const Expr& operand : intrinsic.operands) {
      if (!curing.values.contains(&operand)) continue;
      const bool is_constant = operand.kind == Expr::Kind::kConstant;
      found.cures.push_back(
          {remedy, {intrinsic.row->name}, {is_constant ? constant_label(operand.bits) : label_for(operand)}});
    }
  });
}

void erase_values_of(const CureTree& tree, std::set<const Expr*>& values) {
  for (const CureTree& operand : tree.operands) erase_values_of(operand, values);
  values.erase(tree.expr);
  for (const Expr& operand : tree.expr->operands) values.erase(&operand);
}

// A tree of cures, and its culprit if it has one.
struct SuspectTree {
  CureTree tree;
  std::optional<CulpritSearch> search = {};
  const CureTree* culprit = nullptr;  // Below the root, so it stays where it is when the tree is moved.
};

// Hiding a bystander cures too. If only another tree holds a culprit, that is the one that goes wrong.
std::optional<SuspectTree> tree_to_blame(const Program& program, std::set<const Expr*> curing, Remedy remedy,
                                         const Program& witness, Trial& trial) {
  const auto best_tree = [&]() -> std::optional<SuspectTree> {
    std::optional<CureTree> tree = cure_tree_of(program, curing);
    if (!tree) return std::nullopt;
    SuspectTree suspect = {std::move(*tree)};
    // Only in straight-line code can a value be handed to another consumer and stay what it was.
    if (!trial.is_dear() && constructs_of(program).empty())
      suspect.culprit = suspect.search.emplace(program, suspect.tree, witness, trial).under(suspect.tree, remedy);
    return suspect;
  };
  std::optional<SuspectTree> best = best_tree();
  if (!best || !best->search || best->culprit != nullptr || !needs_bystander(program)) return best;
  erase_values_of(best->tree, curing);
  if (std::optional<SuspectTree> other = best_tree(); other && other->culprit != nullptr) return other;
  return best;
}

// Remedies at values. Leaves `found` as it is if none cures.
void try_values(const Specimen& reduced, const Program& witness, Trial& trial, Remedies& found) {
  const Program& program = reduced.program;
  for (const Remedy remedy : {Remedy::kOpaque, Remedy::kOpaqueLane}) {
    CuringValues curing = try_every_value(reduced, remedy, trial);
    add_cures_at_intrinsics(program, curing, remedy, found);
    std::optional<SuspectTree> suspect = tree_to_blame(program, curing.values, remedy, witness, trial);
    if (!suspect) continue;
    const CureTree& tree = suspect->tree;
    const CureTree* culprit = suspect->culprit;
    std::optional<CulpritSearch>& search = suspect->search;
    const CureTree& blamed = culprit != nullptr ? *culprit : tree;
    const Pattern exact = {.tree = pattern_tree(tree), .remedy = remedy};
    Pattern general = culprit != nullptr ? Pattern{.tree = pattern_tree_cut_at_root(blamed), .remedy = remedy} : exact;
    if (!trial.is_dear()) general = with_other_operations(general, blamed, reduced, trial);
    if (search && culprit != nullptr) search->drop_lesser_stand_ins(*culprit, general);
    const std::vector<Pattern> patterns =
        those_that_cure({in_context(general, program), in_context(exact, program)}, reduced, trial);
    if (patterns.empty()) continue;

    found.cause.pattern = patterns.front();
    std::ranges::move(curing.twins, std::back_inserter(found.twins));
    add_cures(tree, (culprit != nullptr ? exact : general).tree, remedy, found.cures);
    if (!search || culprit == nullptr) return;
    found.culprit_cures = {{remedy, {kAnyConsumer}, general.tree.labels}};
    std::ranges::copy(search->failing_consumers(), std::back_inserter(found.culprit_cures.front().consumer));
    add_cures(blamed, general.tree, remedy, found.culprit_cures);
    found.culprit = with_only_output(program, *culprit->expr);
    return;
  }
}

// A lone constant or load that cures says little: opaque values change all the code around them.
bool relates_operations(const PatternNode& tree) {
  return std::ranges::any_of(tree.operands,
                             [](const PatternNode& one) { return !one.operands.empty() || one.twin != 0; });
}

// For the rarest kind of intrinsic that its fallback cures, wherever that kind occurs.
std::optional<Pattern> fallback_pattern(std::vector<Pattern> cures, const Program& program) {
  std::erase_if(cures, [](const Pattern& one) { return one.remedy != Remedy::kFallback || !is_narrow(one); });
  if (cures.empty()) return std::nullopt;
  Pattern pattern = std::ranges::min(cures, {}, reach_of);
  // Without a context it would be applied to only half of the programs.
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    if (intrinsic.row->fallback.kind == pattern.tree.labels.front())
      pattern.context = {std::string(intrinsic.row->label)};
  });
  return pattern;
}

// Drops one of the spellings that the failure needs, wherever they all come together. Not for a bug of the front end,
// which may have many more in the same spelling.
std::optional<Pattern> spelling_pattern(std::vector<Pattern> cures, const Specimen& reduced, const Trial& trial) {
  std::erase_if(cures, [](const Pattern& one) { return one.remedy != Remedy::kPlainSpelling; });
  if (cures.empty() || !trial.passes_in_contrast(reduced)) return std::nullopt;
  Pattern pattern = cures.back();
  for (const Pattern& cure : cures) pattern.context.insert(cure.tree.labels.front());
  return pattern;
}

// If hiding the constant operands of one kind of intrinsic is all that cures, then those, wherever that kind occurs.
std::optional<Pattern> constant_operand_pattern(const std::vector<Pattern>& cures, const Specimen& reduced,
                                                Trial& trial) {
  const Labels constructs = constructs_of(reduced.program);
  if (cures.size() != 1 || !unusual_control_in(constructs).empty()) return std::nullopt;
  for (const std::string& kind : shared(constructs, intrinsic_labels())) {
    Pattern pattern = cures.front();
    if (pattern.tree.labels.front() != "operand of " + kind) continue;
    pattern.tree.operands.front().labels = {kConstantLabel};
    pattern.context = {kind};
    if (!those_that_cure({pattern}, reduced, trial).empty()) return pattern;
  }
  return std::nullopt;
}

bool is_at_loop(const Pattern& pattern, const std::string& construct) {
  return construct.ends_with("loop") && pattern.tree.labels.front().ends_with(construct);
}

}  // namespace

std::optional<Specimen> worked_round(Specimen specimen, const Pattern& pattern) {
  if (!PatternSet({pattern}).avoid(specimen.program)) return std::nullopt;
  return specimen;
}

Remedies try_remedies(const Specimen& reduced, const Program& witness, Trial& trial) {
  const Program& program = reduced.program;
  Remedies found;
  std::vector<Pattern> cures = those_that_cure(construct_patterns(program), reduced, trial);
  for (const Pattern& pattern : cures) {
    found.cures.push_back({pattern.remedy, pattern.tree.labels});
    found.twins.push_back(worked_round(reduced, pattern).value().program);
  }
  // A crash needs no pattern to be recognised, so its own stays tight and hides no other bug.
  const bool has_signature = trial.failure().outcome.names_its_bug();
  const std::string construct = rare_construct_of(program);
  std::optional<Pattern>& chosen = found.cause.pattern;
  // Faults are too dear to be met again in other surroundings.
  if (trial.failure().outcome.verdict == Verdict::kFault) {
    chosen = fallback_pattern(cures, program);
    if (!chosen) chosen = spelling_pattern(cures, reduced, trial);
  }
  if (chosen) return found;
  for (const Pattern& pattern : cures) {
    // A bug in a loop is fragile, so that a change to almost any expression cures it by accident.
    if (has_signature || !is_at_loop(pattern, construct)) continue;
    chosen = pattern;
    return found;
  }
  if (cures.empty() || !trial.is_dear()) try_values(reduced, witness, trial, found);
  if (chosen && relates_operations(chosen->tree)) return found;
  if (!has_signature && found.cures.size() == 1 && !chosen) {
    chosen = fallback_pattern(cures, program);
    if (chosen) return found;
  }
  if (!has_signature && !chosen) {
    chosen = constant_operand_pattern(cures, reduced, trial);
    if (chosen) return found;
  }
  if (!cures.empty() && cures.back().remedy == Remedy::kNoRestrict) {
    chosen = cures.back();
    return found;
  }

  if (!constructs_of(program).empty()) {
    // Any of these cures may be an accident, so the least of them is taken, and kept to programs just like this one.
    if (chosen) cures.push_back(*chosen);
    for (Pattern& pattern : cures) pattern.context = vocabulary_of(program);
    if (!cures.empty()) chosen = std::ranges::min(cures, {}, reach_of);
    if (!has_signature) found.cause.excluded = narrow_context_of(program);
  }
  if (!chosen) found.cause.excluded = narrow_context_of(program);
  return found;
}

}  // namespace warpdiff
