#include "corpus/triage/naming.h"

#include <fmt/format.h>

#include <cstring>

#include "corpus/hash.h"
#include "corpus/patterns/avoid.h"
#include "corpus/triage/subject.h"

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

constexpr std::string_view kAmbiguous = "[ambiguous] ";

// Without a crash's site, a driver error's prefix, or what a compiler puts before its message.
Outcome abridged(Outcome outcome) {
  std::string& text = outcome.signature;
  if (outcome.verdict == Verdict::kCompilerCrash) text = text.substr(0, text.find(' '));
  if (text.starts_with("CUDA_ERROR_")) text.erase(0, std::strlen("CUDA_ERROR_"));
  const size_t quote = text.find(": \"");
  if (quote != std::string::npos && text.ends_with('"')) text = text.substr(quote + 3, text.size() - quote - 4);
  return outcome;
}

// Cuts between letters, and not inside one.
std::string cut_to(std::string text, size_t length) {
  if (text.size() <= length) return text;
  constexpr std::string_view kDots = "...";
  length -= kDots.size();
  while (length > 0 && (text[length] & 0xc0) == 0x80) --length;
  return text.substr(0, length).append(kDots);
}

// Hands out what is left of a line.
class Room {
 public:
  explicit Room(size_t taken) : taken_(taken) {}

  // The text if it fits, and otherwise nothing.
  std::string take(const std::string& text) {
    if (taken_ + text.size() > kLongestTitle) return "";
    taken_ += text.size();
    return text;
  }

  std::string take_first(std::string_view before, const std::vector<std::string>& choices,
                         std::string_view after = {}) {
    for (const std::string& choice : choices) {
      if (std::string text = take(fmt::format("{}{}{}", before, choice, after)); !text.empty()) return text;
    }
    return "";
  }

 private:
  size_t taken_;
};

}  // namespace

std::string headline(const std::string& stage, const Outcome& outcome) {
  return fmt::format("{}{}{}", stage, stage.empty() ? "" : ": ", what_happened(outcome));
}

std::string title_of(const Dossier& finding, std::string_view symptom) {
  const Failure& failure = finding.failure;
  const std::string build = is_plain_build(failure.build) ? "" : " (" + failure.build + ")";
  const std::string head = cut_to(fmt::format("{}{}", finding.is_ambiguous ? kAmbiguous : "",
                                              headline(finding.explanation.stage, abridged(failure.outcome))),
                                  kLongestTitle - std::min(build.size(), kLongestTitle / 2));
  Room room(head.size() + build.size());
  const KernelSubject subject = subject_of(finding);
  std::string constructs;
  size_t next = 0;
  const auto take_constructs = [&](size_t most) {
    for (; next < std::min(most, subject.constructs.size()); ++next)
      constructs += room.take((constructs.empty() ? " with " : ", ") + subject.constructs[next]);
  };
  const auto take_if = [&](bool holds, const std::string& text) { return holds ? room.take(text) : ""; };

  // What says most takes its room first.
  take_constructs(subject.expression.empty() ? 2 : 1);
  const std::string when = take_if(!finding.neighbours.programs.empty(), ", beside other kernels") +
                           take_if(!finding.rate.is_steady(), ", at times");
  const std::string how = take_if(!symptom.empty(), fmt::format("; {}", symptom));
  const bool names_loop = constructs.find("loop") != std::string::npos;
  const std::string loops = take_if(!subject.loops.empty() && !names_loop, " in " + subject.loops);
  const std::string expression = room.take_first(" for ", subject.expression);
  const std::string type = take_if(!expression.empty() && !subject.type.empty(), " on " + subject.type);
  take_constructs(3);
  if (expression.empty() && constructs.empty()) {
    // The kernel says more than the name of the build does.
    const std::string rest = loops + when + how;
    const std::string instead = Room(head.size() + rest.size()).take_first(" for ", subject.expression);
    if (!instead.empty()) return head + instead + rest;
  }
  return head + expression + type + loops + constructs + when + how + build;
}

std::string workaround_of(const Dossier& finding, const Pattern& pattern) {
  if (!hides_a_value(pattern.remedy)) return cut_to(describe_workaround(pattern), kLongestTitle);
  const bool is_per_thread = pattern.remedy == Remedy::kOpaqueLane;
  const std::string verb = is_per_thread ? "Make " : "Hide ";
  const std::string rest = is_per_thread ? " seem to differ between threads." : " from the compiler.";
  const std::string named = Room(0).take_first(verb + '`', subject_of(finding).hidden, '`' + rest);
  return named.empty() ? verb + "one value" + rest : named;
}

void reword(Announcement& finding, const Program& reduced, const Case& shown) {
  Dossier dossier = {finding, {}, reduced, shown.neighbours};
  const std::optional<Pattern>& pattern = shown.cause.pattern;
  if (pattern) dossier.cured = with_workaround(reduced, *pattern);
  const size_t symptom = finding.failure.needs_running() ? finding.title.find("; ") : std::string::npos;
  finding.title = title_of(dossier, symptom == std::string::npos ? "" : finding.title.substr(symptom + 2));
  if (pattern) finding.workaround = workaround_of(dossier, *pattern);
  finding.features = credited_features(reduced);
}

std::vector<std::string> ids_for(const Case& shown, const Outcome& outcome) {
  std::vector<std::string> ids = {shown.kernel.substr(0, 8), shown.kernel, shown.id};
  if (outcome.names_its_bug()) ids.insert(ids.begin(), short_hash(outcome.signature));
  for (std::string& id : ids) id = fmt::format("{}-{}", name_of(outcome.verdict), id);
  return ids;
}

}  // namespace warpdiff
