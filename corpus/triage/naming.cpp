#include "corpus/triage/naming.h"

#include <fmt/format.h>

#include "generator/ir/usage.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

std::string what_happened(const Outcome& outcome) {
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

std::string circumstances(const Example& example, bool has_signature) {
  const std::optional<Pattern>& pattern = example.cause.pattern;
  const Labels constructs = constructs_of(example.program);
  const Labels families = families_of(example.program);
  const Op* root = pattern ? find_op(pattern->tree.labels.front()) : nullptr;
  std::string text;
  if (root != nullptr && example.cause.construct.empty() && !has_signature) {
    text = fmt::format(" {} {}", pattern->tree.is_cut ? "when using" : "for", describe_tree(pattern->tree));
    if (root->family() != "cvt") text += " on " + root->name.substr(root->name.rfind('.') + 1);
  } else if (!families.empty() && families.size() <= 2) {
    text = fmt::format(" for {}", fmt::join(families, ", "));
  }
  if (!constructs.empty()) text += fmt::format(" with {}", fmt::join(constructs, ", "));
  if (const int cap = register_cap_of(example.program))
    text += fmt::format(", under -rdc and a cap of {} registers", cap);
  return text;
}

}  // namespace

std::string headline(const std::string& stage, const Outcome& outcome) {
  return fmt::format("{}: {}", stage, what_happened(outcome));
}

std::string title_of(const Finding& finding) {
  return fmt::format("{}{}{}{}", finding.is_ambiguous() ? "[ambiguous] " : "",
                     headline(finding.explanation.stage, finding.failure.outcome),
                     circumstances(finding.examples.front(), is_grouped_by_signature(finding.failure.outcome.verdict)),
                     finding.neighbours.programs.empty() ? "" : ", only beside other kernels");
}

std::string id_of(const Finding& finding) {
  const Outcome& outcome = finding.failure.outcome;
  const std::string cause = is_grouped_by_signature(outcome.verdict) ? outcome.signature : finding.title;
  return fmt::format("{}-{}", name_of(outcome.verdict), short_hash(cause));
}

std::string short_hash(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text) hash = combine(hash, static_cast<unsigned char>(letter));
  return fmt::format("{:08x}", hash >> 32);
}

}  // namespace warpdiff
