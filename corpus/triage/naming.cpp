#include "corpus/triage/naming.h"

#include <fmt/format.h>

#include "corpus/hash.h"
#include "corpus/record/announcement.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

std::string what_happened(const Outcome& outcome) {
  if (outcome.signature == kRunawayMemory) return outcome.signature;
  switch (outcome.verdict) {
    case Verdict::kMismatch: return "wrong result";
    case Verdict::kCompilerCrash: return fmt::format("crash ({})", outcome.signature);
    case Verdict::kCompilerError: return fmt::format("error \"{}\"", outcome.signature);
    case Verdict::kCompilerTimeout: return "compile does not end";
    case Verdict::kLoadFailure: return fmt::format("module does not load ({})", outcome.signature);
    case Verdict::kFault: return fmt::format("kernel faults ({})", outcome.signature);
    case Verdict::kHang: return "kernel hangs";
    case Verdict::kAgree:
    case Verdict::kCompiled:
    case Verdict::kFlaky:
    case Verdict::kInvalid: break;
  }
  return std::string(name_of(outcome.verdict));
}

std::string circumstances(const Case& shown) {
  const std::optional<Pattern>& pattern = shown.cause.pattern;
  const bool has_signature = shown.failure.outcome.names_its_bug();
  Labels constructs = constructs_of(shown.program);
  const Labels families = families_of(shown.program);
  const Op* root = pattern ? find_op(pattern->tree.labels.front()) : nullptr;
  std::string text;
  if (root != nullptr && shown.cause.excluded.empty() && !has_signature) {
    text = fmt::format(" {} {}", pattern->tree.is_cut ? "when using" : "for", describe_tree(pattern->tree));
    if (root->family() != "cvt") text += " on " + root->name.substr(root->name.rfind('.') + 1);
  } else if (!families.empty() && families.size() <= 2) {
    text = fmt::format(" for {}", fmt::join(families, ", "));
  }
  if (pattern && pattern->remedy == Remedy::kNoRestrict) constructs.insert("__restrict__");
  if (!constructs.empty()) text += fmt::format(" with {}", fmt::join(constructs, ", "));
  if (const int cap = register_cap_of(shown.program))
    text += fmt::format(", under -rdc and a cap of {} registers", cap);
  return text;
}

// A witness whose values the manual covers shows a bug, whatever the case's other threads compute.
bool is_ambiguous(const Case& shown) {
  return rests_on_ambiguity(shown.witness.value_or(shown.program), shown.failure);
}

}  // namespace

std::string headline(const std::string& stage, const Outcome& outcome) {
  return fmt::format("{}: {}", stage, what_happened(outcome));
}

std::string title_of(const Case& shown, const std::string& stage, const Outcome& outcome, const Rate& rate) {
  return fmt::format("{}{}{}{}{}{}{}", is_ambiguous(shown) ? "[ambiguous] " : "", headline(stage, outcome),
                     circumstances(shown),
                     is_plain_build(shown.failure.build) ? "" : ", in build " + shown.failure.build,
                     shown.neighbours.programs.empty() ? "" : ", only beside other kernels",
                     rate.is_steady() ? "" : ", ", describe(rate, shown.failure));
}

std::vector<std::string> ids_for(const Case& shown, const Outcome& outcome) {
  std::vector<std::string> ids = {shown.kernel.substr(0, 8), shown.kernel, shown.id};
  if (outcome.names_its_bug()) ids.insert(ids.begin(), short_hash(outcome.signature));
  for (std::string& id : ids) id = fmt::format("{}-{}", name_of(outcome.verdict), id);
  return ids;
}

}  // namespace warpdiff
