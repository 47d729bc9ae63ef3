#include "corpus/triage/kinship.h"

#include <algorithm>

#include "corpus/triage/cure_tree.h"
#include "corpus/triage/reach.h"
#include "corpus/triage/recognise.h"

namespace warpdiff {
namespace {

// How many builds get one right and the other wrong. The faulty pass of a compiler decides which builds fail.
size_t builds_apart(const Example& one, const Example& other) {
  std::vector<std::string> differing;
  std::ranges::set_symmetric_difference(one.passing, other.passing, std::back_inserter(differing));
  return differing.size();
}

// Most code holds these, so having them in common says little.
bool any_is_telling(const Labels& instructions) {
  const Labels common = {"add", "and", "or", "xor", "shl", "shr", "mul", "setp", "selp"};
  return std::ranges::any_of(instructions, [&](const std::string& instruction) {
    return instruction.ends_with("x2") || !common.contains(instruction.substr(0, instruction.find('.')));
  });
}

const Op* root_of(const Example& example) {
  return example.cause.pattern ? find_op(example.cause.pattern->tree.labels.front()) : nullptr;
}

bool have_same_code(const Example& one, const Example& other) {
  return !one.fingerprint.code.empty() && one.fingerprint.code == other.fingerprint.code;
}

// The optimiser turns many spellings into the same few instructions. All loops look much alike, though.
bool have_same_instructions(const Example& one, const Example& other) {
  const Labels& instructions = one.fingerprint.instructions;
  return instructions == other.fingerprint.instructions && !instructions.contains("bra") &&
         (builds_apart(one, other) <= 1 ? !instructions.empty() : any_is_telling(instructions));
}

bool differ_by_one_instruction(const Example& one, const Example& other) {
  const Labels& fewer = other.fingerprint.instructions;
  const Labels& more = one.fingerprint.instructions;
  return root_of(one) != nullptr && root_of(one) == root_of(other) && builds_apart(one, other) == 0 &&
         fewer.size() >= 2 && more.size() == fewer.size() + 1 && !more.contains("bra") &&
         std::ranges::includes(more, fewer);
}

// `other` has a value that goes wrong under any consumer, and `one` is little more than that value.
bool holds_culprit_of(const Example& one, const Example& other) {
  const Labels& culprit = other.culprit_instructions;
  const Labels& instructions =
      one.culprit_instructions.empty() ? one.fingerprint.instructions : one.culprit_instructions;
  if (!any_is_telling(culprit) || !std::ranges::includes(instructions, culprit)) return false;
  return instructions.size() <= culprit.size() + 3 && (instructions == culprit || builds_apart(one, other) <= 2);
}

bool blame_same_operation(const Example& one, const Example& other) {
  const Op* op = root_of(one);
  // Core operations go wrong for many reasons.
  return op != nullptr && op == root_of(other) && op->feature != Feature::kCore && one.cause.pattern->tree.is_cut &&
         other.cause.pattern->tree.is_cut;
}

// A bug in a construct shows through whatever code happens to be near it.
bool needs_construct_of(const Example& one, const Example& other) {
  const std::string& construct = other.cause.construct;
  return constructs_of(one.program).contains(construct) && (builds_apart(one, other) <= 1 || is_very_rare(construct));
}

struct Likeness {
  bool (*holds)(const Example&, const Example&);
  const char* reason;
};

// The surest first.
constexpr auto kLikenesses = std::to_array<Likeness>({
    {have_same_code, "same machine code"},
    {have_same_instructions, "same PTX instructions"},
    {blame_same_operation, "same operation at fault"},
    {holds_culprit_of, "same instructions at fault"},
    {differ_by_one_instruction, "nearly the same PTX instructions"},
    {needs_construct_of, "same construct"},
});

bool cures(const Example& fresh, const KnownBug& bug, const Bench& bench) {
  if (!fresh.cause.pattern || bug.failure.outcome.verdict != Verdict::kMismatch) return false;
  const PatternSet alone({*fresh.cause.pattern});
  std::vector<Specimen> treated;
  for (const Example& known : bug.examples) {
    Program program = known.program;
    if (builds_apart(fresh, known) > 0 || !alone.avoid(program)) continue;
    if (auto specimen = specimen_of(std::move(program))) treated.push_back(std::move(*specimen));
  }
  return !treated.empty() &&
         std::ranges::any_of(bench.test(treated, bug.failure.build, true), is_pass, &Outcome::verdict);
}

}  // namespace

std::optional<Kin> find_kin(const Finding& finding, const Knowledge& knowledge, const Bench& bench) {
  if (knowledge.with_id(finding.id) != nullptr) return Kin{finding.id, "same id"};
  if (is_grouped_by_signature(finding.failure.outcome.verdict)) return std::nullopt;
  std::vector<const KnownBug*> candidates;
  for (const auto& entry : knowledge.entries) {
    const KnownBug& bug = entry->bug;
    if (!is_grouped_by_signature(bug.failure.outcome.verdict) && bug.stage == finding.explanation.stage) {
      candidates.push_back(&bug);
    }
  }
  const Example& fresh = finding.examples.front();
  for (const Likeness& likeness : kLikenesses) {
    const auto is_like = [&](const Example& known) {
      return likeness.holds(fresh, known) || likeness.holds(known, fresh);
    };
    for (const KnownBug* bug : candidates) {
      if (std::ranges::any_of(bug->examples, is_like)) return Kin{bug->id, likeness.reason};
    }
  }
  for (const KnownBug* bug : candidates) {
    if (cures(fresh, *bug, bench)) return Kin{bug->id, "same workaround"};
  }
  return std::nullopt;
}

std::optional<Kin> find_kin_by_reducing(const Finding& finding, const Knowledge& knowledge, const Bench& bench) {
  const Program& program = finding.examples.front().program;
  if (finding.failure.outcome.verdict != Verdict::kMismatch || knowledge.entries.empty()) return std::nullopt;
  // With a workaround in it, it holds a known bug as well as its own.
  if (std::ranges::any_of(values_of(program), [](const Expr* value) { return is_opaque(*value); })) return std::nullopt;
  const PatternSet none;
  Trial trial(bench, finding.failure, none);
  const std::optional<Specimen> bare = specimen_of(reduce_code(program, trial.predicate(), trial.limits()));
  const auto bugs = bare ? recognise({*bare, finding.failure}, knowledge, bench) : std::nullopt;
  if (!bugs || bugs->empty()) return std::nullopt;
  return Kin{bugs->front(), "reduces to a known form"};
}

}  // namespace warpdiff
