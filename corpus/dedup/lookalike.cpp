#include "corpus/dedup/lookalike.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/dedup/wrong_instructions.h"
#include "corpus/record/standing.h"
#include "generator/ir/names.h"
#include "generator/ir/op.h"

namespace warpdiff {
namespace {

bool can_be_same_stage(std::string_view one, std::string_view other) {
  if (one == "debug build" || other == "debug build") return one == other;
  const auto may_be_ptxas = [](std::string_view stage) { return stage.find("ptxas") != std::string_view::npos; };
  return (may_be_ptxas(one) && may_be_ptxas(other)) || (one != "ptxas" && other != "ptxas");
}

// Such as "__mul24": what a programmer calls to get the operations of the pattern.
void add_functions_called(const PatternNode& node, Labels& names) {
  if (const Op* op = node.labels.empty() ? nullptr : find_op(node.labels.front())) {
    const std::string name = op->cuda.substr(0, op->cuda.find('('));
    if (is_identifier(name)) names.insert(name);
  }
  for (const PatternNode& operand : node.operands) add_functions_called(operand, names);
}

// Address arithmetic is in every case, and seldom near the value in question.
Labels arithmetic_of(Labels ptx) {
  for (const char* address : {"add.64", "mul.wide.32"}) ptx.erase(address);
  return ptx;
}

bool is_rare_fault(const Outcome& outcome) {
  return outcome.verdict == Verdict::kFault && outcome.signature.find("ADDRESS") == std::string::npos &&
         outcome.signature.find("Address") == std::string::npos;
}

// The driver says CUDA_ERROR_ILLEGAL_INSTRUCTION, and the runtime cudaErrorIllegalInstruction.
bool is_same_error(std::string_view one, std::string_view other) {
  const auto letters = [](std::string_view text) {
    std::string result;
    for (const unsigned char letter : text)
      result += letter == '_' ? "" : std::string(1, static_cast<char>(std::tolower(letter)));
    return result;
  };
  return letters(one) == letters(other);
}

Lookalike likeness_in_code(const FileSymptoms& symptoms, const Case& known, const Sighting& sighting) {
  const DedupEvidence& evidence = *sighting.evidence;
  const WrongInstructions ours = wrong_instructions(symptoms.evidence);
  const WrongInstructions theirs = wrong_instructions(evidence);
  if (!can_be_same_stage(symptoms.evidence.stage, evidence.stage) ||
      !std::ranges::includes(ours.made_from, theirs.made_from))
    return {};
  Labels called;
  if (known.cause.pattern) add_functions_called(known.cause.pattern->tree, called);
  called = shared(called, symptoms.words);
  const Labels uncommon = shared(ours.sources, theirs.sources);
  const int alike = static_cast<int>(called.size() + uncommon.size() + theirs.made_from.size());
  const bool is_located = !symptoms.evidence.twins.empty();
  const bool has_all = std::ranges::includes(symptoms.evidence.ptx, arithmetic_of(evidence.ptx));
  const bool has_all_uncommon = uncommon == theirs.sources;

  if (is_rare_fault(symptoms.outcome) && is_same_error(symptoms.outcome.signature, sighting.outcome.signature) &&
      alike > 0)
    return {nullptr, fmt::format("the same error, from code with {}", fmt::join(theirs.made_from, ", ")), 20 + alike};
  if (evidence.stage == "debug build" && has_all_uncommon && alike > 0)
    return {nullptr, fmt::format("the same build goes wrong, on code with {}", fmt::join(uncommon, ", ")), alike};
  if (!is_located || sighting.outcome.verdict != symptoms.outcome.verdict) return {};
  const Labels emitted = shared(ours.emitted, theirs.emitted);
  if (!emitted.empty() && (has_all || (has_all_uncommon && alike > 0)))
    return {nullptr, fmt::format("the same wrong instruction, {}", *emitted.begin()), 10 + alike + (has_all ? 5 : 0)};
  if (!has_all || (called.empty() && uncommon.empty()) || !theirs.emitted.empty()) return {};
  // One instruction alone can go wrong in several ways.
  return {nullptr, fmt::format("the same operations around {}", fmt::join(called.empty() ? uncommon : called, ", ")),
          alike, called.empty() && uncommon.size() == 1};
}

Lookalike likeness(const FileSymptoms& symptoms, const Case& known, const Sighting& sighting) {
  if (fails_to_compile(symptoms.outcome.verdict)) {
    // A crash site means something only in its own library.
    const bool is_comparable =
        sighting.setting.toolkit == symptoms.toolkit || symptoms.outcome.verdict != Verdict::kCompilerCrash;
    const bool is_same = symptoms.outcome.names_its_bug() && is_comparable && sighting.outcome == symptoms.outcome;
    return {nullptr, "the same signature", is_same ? 1 : 0};
  }
  return sighting.evidence && known.failure.needs_running() ? likeness_in_code(symptoms, known, sighting) : Lookalike();
}

}  // namespace

std::vector<Lookalike> lookalikes_of(const FileSymptoms& symptoms, std::span<const Bug> bugs) {
  std::vector<Lookalike> found;
  for (const Bug& bug : bugs) {
    const ToolkitHistory history = toolkit_history(standings_of(bug));
    if (!bug.is_for_filing() || history.fixed.contains(symptoms.toolkit) || history.before.contains(symptoms.toolkit))
      continue;
    Lookalike best;
    for (const auto& [id, known] : bug.cases()) {
      for (const Sighting& sighting : bug.sightings_of(id)) {
        if (Lookalike one = likeness(symptoms, *known, sighting); one.weight > best.weight) best = std::move(one);
      }
    }
    best.bug = &bug;
    if (best.weight > 0) found.push_back(std::move(best));
  }
  const int most = found.empty() ? 0 : std::ranges::max(found, {}, &Lookalike::weight).weight;
  std::erase_if(found, [&](const Lookalike& one) { return one.weight < most; });
  return found;
}

}  // namespace warpdiff
