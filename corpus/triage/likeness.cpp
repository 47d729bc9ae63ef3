#include "corpus/triage/likeness.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/cure_tree.h"
#include "corpus/triage/reach.h"

namespace warpdiff {
namespace {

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

bool mentions(const PatternNode& node, const Op& op) {
  return (!node.labels.empty() && node.labels.front() == op.name) ||
         std::ranges::any_of(node.operands, [&](const PatternNode& operand) { return mentions(operand, op); });
}

// The constants and repeated operands that the uncommon operations of a cause could not be reduced without.
Labels oddities_of(const Example& example) {
  Labels oddities;
  // A later form may only be disguising a constant as x - x or the like.
  if (!example.grouped_because.empty()) return oddities;
  for (const Expr* value : values_of(example.program)) {
    if (value->op == nullptr || value->op->feature == Feature::kCore || value->op->group != Group::kThread) continue;
    if (!example.cause.pattern || !mentions(example.cause.pattern->tree, *value->op)) continue;
    for (size_t position = 0; position < value->operands.size(); ++position) {
      const Expr& operand = value->operands[position];
      if (operand.kind != Expr::Kind::kConstant) {
        if (std::ranges::count(value->operands, operand) > 1) oddities.insert(value->op->name + " repeats");
      } else if (!value->op->operands[position].domain.literal) {
        oddities.insert(fmt::format("{} {}={}", value->op->name, position, operand.bits));
      }
    }
  }
  return oddities;
}

// The families of each chain of three operations down from the root, if none is a mere conversion.
void add_top_chains(const PatternNode& node, const std::string& above, int left, Labels& chains) {
  const Op* op = node.labels.empty() ? nullptr : find_op(node.labels.front());
  if (op == nullptr || op->family() == "cvt") return;
  const std::string chain = fmt::format("{} {}", above, op->family());
  if (left == 1) {
    chains.insert(chain);
    return;
  }
  for (const PatternNode& operand : node.operands) add_top_chains(operand, chain, left - 1, chains);
}

Labels top_chains_of(const Example& example) {
  Labels chains;
  if (example.cause.pattern) add_top_chains(example.cause.pattern->tree, "", 3, chains);
  return chains;
}

template <Labels (*traits_of)(const Example&)>
bool share(const Example& one, const Example& other) {
  if (builds_apart(one, other) > 2) return false;
  const Labels traits = traits_of(one);
  return std::ranges::any_of(traits_of(other), [&](const std::string& trait) { return traits.contains(trait); });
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
    {differ_by_one_instruction, "nearly the same PTX instructions"},
    {share<oddities_of>, "same operation on the same odd operands"},
    {share<top_chains_of>, "same chain of three operations"},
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
