#include "corpus/triage/kinship.h"

#include <algorithm>

#include "corpus/triage/cause.h"

namespace warpdiff {
namespace {

bool cures_an_example(const Pattern& pattern, const KnownBug& bug, const Bench& bench) {
  const PatternSet alone({pattern});
  std::vector<Specimen> treated;
  for (const Example& example : bug.examples) {
    Program program = example.program;
    if (!alone.avoid(program)) continue;
    if (auto specimen = specimen_of(std::move(program))) treated.push_back(std::move(*specimen));
  }
  if (treated.empty()) return false;
  return std::ranges::any_of(bench.test(treated, bug.failure.build, true), is_pass, &Outcome::verdict);
}

}  // namespace

const KnownBug* find_kin(const Finding& finding, const Knowledge& knowledge, const Bench& bench) {
  const Example& example = finding.examples.front();
  for (const auto& entry : knowledge.entries) {
    if (entry->bug.id == finding.id) return &entry->bug;
  }
  if (is_grouped_by_signature(finding.failure.outcome.verdict)) return nullptr;
  for (const auto& entry : knowledge.entries) {
    const KnownBug& bug = entry->bug;
    if (bug.failure.outcome.verdict != Verdict::kMismatch || bug.stage != finding.explanation.stage) continue;
    if (example.pattern && cures_an_example(*example.pattern, bug, bench)) return &bug;
  }
  return nullptr;
}

}  // namespace warpdiff
