#include "corpus/triage/likeness.h"

#include <algorithm>

#include "corpus/triage/hallmarks.h"
#include "corpus/triage/reach.h"

namespace warpdiff {
namespace {

// Most code holds these, so having them in common says little.
bool is_telling(const std::string& instruction) {
  const Labels common = {"add", "and", "or", "xor", "not", "shl", "shr", "mul", "setp", "selp"};
  return instruction.ends_with("x2") || !common.contains(instruction.substr(0, instruction.find('.')));
}

bool any_is_telling(const Labels& instructions) { return std::ranges::any_of(instructions, is_telling); }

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

// `one` takes a longer way to what `other` does, and one operation is at the root of both.
bool differ_by_few_instructions(const Example& one, const Example& other) {
  if (root_of(one) == nullptr || root_of(other) == nullptr || builds_apart(one, other) > 0) return false;
  const Labels& fewer = other.fingerprint.instructions;
  const Labels& more = one.fingerprint.instructions;
  const size_t most_added = any_is_telling(fewer) ? 2 : 1;
  return std::ranges::count(other.cause.pattern->tree.labels, root_of(one)->name) > 0 && fewer.size() >= 2 &&
         more.size() <= fewer.size() + most_added && !more.contains("bra") && std::ranges::includes(more, fewer);
}

// `other` has a value that goes wrong under any consumer, and `one` is little more than that value.
bool holds_culprit_of(const Example& one, const Example& other) {
  const Labels& culprit = other.culprit_instructions;
  Labels essence = culprit;
  std::erase_if(essence, std::not_fn(is_telling));
  const auto is_little_more = [&](Labels instructions) {
    instructions.erase("bra.uni");
    return std::ranges::includes(instructions, essence) && instructions.size() <= essence.size() + 3 &&
           builds_apart(one, other) <= 2;
  };
  if (essence.empty()) return false;
  return (one.culprit_instructions.empty() ? one.fingerprint.instructions : one.culprit_instructions) == culprit ||
         is_little_more(one.culprit_instructions) || is_little_more(one.fingerprint.instructions);
}

bool blame_same_operation(const Example& one, const Example& other) {
  const Op* op = root_of(one);
  // Core operations go wrong for many reasons.
  return op != nullptr && op == root_of(other) && op->feature != Feature::kCore && one.cause.pattern->tree.is_cut &&
         other.cause.pattern->tree.is_cut;
}

template <Labels (*marks_of)(const Example&), size_t kMostBuildsApart = 2>
bool share(const Example& one, const Example& other) {
  if (builds_apart(one, other) > kMostBuildsApart) return false;
  const Labels marks = marks_of(one);
  return std::ranges::any_of(marks_of(other), [&](const std::string& mark) { return marks.contains(mark); });
}

// A bug in a construct shows through whatever code happens to be near it.
bool needs_construct_of(const Example& one, const Example& other) {
  const std::string& construct = other.cause.construct;
  if (!constructs_of(one.program).contains(construct)) return false;
  return is_very_rare(construct) || (one.cause.construct == construct && builds_apart(one, other) <= 1);
}

constexpr auto kLikenesses = std::to_array<Likeness>({
    {have_same_code, "same machine code"},
    {have_same_instructions, "same PTX instructions"},
    {blame_same_operation, "same operation at fault"},
    {holds_culprit_of, "same instructions at fault"},
    {differ_by_few_instructions, "nearly the same PTX instructions"},
    {share<oddities_of>, "same operation on the same odd operands"},
    {share<top_chains_of>, "same chain of three operations"},
    {share<producers_of>, "same operation feeds the fault"},
    // Which builds such a fragile bug shows in is an accident too.
    {share<fragile_operations_of, 4>, "same operations, wrong only beside other code"},
    {needs_construct_of, "same construct"},
});

}  // namespace

std::span<const Likeness> all_likenesses() { return kLikenesses; }

size_t builds_apart(const Example& one, const Example& other) {
  std::vector<std::string> differing;
  std::ranges::set_symmetric_difference(one.passing, other.passing, std::back_inserter(differing));
  return differing.size();
}

}  // namespace warpdiff
