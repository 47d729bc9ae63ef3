#include "corpus/triage/kinship.h"

#include <algorithm>

#include "corpus/triage/cure_tree.h"
#include "corpus/triage/likeness.h"
#include "corpus/triage/recognise.h"

namespace warpdiff {
namespace {

bool cures(const Example& fresh, const KnownBug& bug, const TriageBackend& backend) {
  if (!fresh.cause.pattern || bug.failure.outcome.verdict != Verdict::kMismatch) return false;
  const PatternSet alone({*fresh.cause.pattern});
  std::vector<Specimen> treated;
  for (const Example& known : bug.examples) {
    Program program = known.program;
    if (builds_apart(fresh, known) > 0 || !alone.avoid(program)) continue;
    if (auto specimen = specimen_of(std::move(program))) treated.push_back(std::move(*specimen));
  }
  return !treated.empty() &&
         std::ranges::any_of(backend.test(treated, bug.failure.build, true), is_pass, &Outcome::verdict);
}

}  // namespace

std::optional<Kin> find_kin(const Finding& finding, const Knowledge& knowledge, const TriageBackend& backend) {
  if (knowledge.with_id(finding.id) != nullptr) return Kin{finding.id, "same id"};
  if (is_grouped_by_signature(finding.failure.outcome.verdict)) {
    // A bug keeps its id when another toolkit moves its crash site.
    const Knowledge::Entry* same = knowledge.with_signature(finding.failure.outcome);
    return same != nullptr ? std::optional(Kin{same->bug.id, "same signature"}) : std::nullopt;
  }
  std::vector<const KnownBug*> candidates;
  for (const auto& entry : knowledge.entries) {
    const KnownBug& bug = entry->bug;
    if (!is_grouped_by_signature(bug.failure.outcome.verdict) && bug.stage == finding.explanation.stage) {
      candidates.push_back(&bug);
    }
  }
  const Example& fresh = finding.examples.front();
  for (const Likeness& likeness : all_likenesses()) {
    const auto is_like = [&](const Example& known) {
      return likeness.holds(fresh, known) || likeness.holds(known, fresh);
    };
    for (const KnownBug* bug : candidates) {
      if (std::ranges::any_of(bug->examples, is_like)) return Kin{bug->id, likeness.reason};
    }
  }
  for (const KnownBug* bug : candidates) {
    if (cures(fresh, *bug, backend)) return Kin{bug->id, "same workaround"};
  }
  return std::nullopt;
}

std::optional<Kin> find_kin_by_reducing(const Finding& finding, const Knowledge& knowledge,
                                        const TriageBackend& backend) {
  const Program& program = finding.examples.front().program;
  if (finding.failure.outcome.verdict != Verdict::kMismatch || knowledge.entries.empty()) return std::nullopt;
  // With a workaround in it, it holds a known bug as well as its own.
  if (std::ranges::any_of(values_of(program), [](const Expr* value) { return is_opaque(*value); })) return std::nullopt;
  const PatternSet none;
  Trial trial(backend, finding.failure, none);
  const std::optional<Specimen> bare = specimen_of(reduce_code(program, trial.predicate(), trial.limits()));
  const auto bugs = bare ? recognise({*bare, finding.failure}, knowledge, backend) : std::nullopt;
  if (!bugs || bugs->empty()) return std::nullopt;
  return Kin{bugs->front(), "reduces to a known form"};
}

}  // namespace warpdiff
