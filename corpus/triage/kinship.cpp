#include "corpus/triage/kinship.h"

#include <algorithm>

#include "corpus/triage/cause.h"

namespace warpdiff {
namespace {

// Both are as small as they can be, so the smaller is likely the core of the larger unless it is a sliver of it.
bool is_core_of(const Labels& smaller, const Labels& larger) {
  return !smaller.empty() && 3 * smaller.size() >= larger.size() && std::ranges::includes(larger, smaller);
}

// The optimiser turns many spellings into the same few instructions.
bool compile_alike(const Example& one, const Example& other) {
  if (!one.fingerprint.code.empty() && one.fingerprint.code == other.fingerprint.code) return true;
  return one.passing == other.passing && one.cause.construct.empty() && other.cause.construct.empty() &&
         (is_core_of(one.fingerprint.instructions, other.fingerprint.instructions) ||
          is_core_of(other.fingerprint.instructions, one.fingerprint.instructions));
}

// A bug in a construct shows through whatever code happens to be near it.
bool needs_construct_of(const Example& one, const Example& other) {
  return constructs_of(one.program).contains(other.cause.construct);
}

bool look_alike(const Example& one, const Example& other) {
  return compile_alike(one, other) || needs_construct_of(one, other) || needs_construct_of(other, one);
}

bool cures_an_example(const Pattern& pattern, const KnownBug& bug, const Bench& bench) {
  if (bug.failure.outcome.verdict != Verdict::kMismatch) return false;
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
  if (const KnownBug* namesake = knowledge.with_id(finding.id)) return namesake;
  if (is_grouped_by_signature(finding.failure.outcome.verdict)) return nullptr;
  const Example& example = finding.examples.front();
  for (const auto& entry : knowledge.entries) {
    const KnownBug& bug = entry->bug;
    if (is_grouped_by_signature(bug.failure.outcome.verdict) || bug.stage != finding.explanation.stage) continue;
    if (std::ranges::any_of(bug.examples, [&](const Example& known) { return look_alike(example, known); }))
      return &bug;
    if (example.cause.pattern && cures_an_example(*example.cause.pattern, bug, bench)) return &bug;
  }
  return nullptr;
}

}  // namespace warpdiff
