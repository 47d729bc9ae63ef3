#include "reports/history.h"

#include <fmt/format.h>

namespace warpdiff {

Standing standing_of(Verdict verdict, std::optional<Verdict> traced) {
  const bool needs_running = traced && !fails_to_compile(*traced);
  if (verdict == Verdict::kAgree) return Standing::kGood;
  if (verdict == Verdict::kCompiled) return needs_running ? Standing::kCannotTell : Standing::kGood;
  return is_bug(verdict) && fails_to_compile(verdict) != needs_running ? Standing::kBad : Standing::kCannotTell;
}

std::string describe_history(std::span<const ToolkitResult> results) {
  std::string text;
  const ToolkitResult* last = nullptr;
  for (const ToolkitResult& result : results) {
    if (result.standing == Standing::kCannotTell) continue;
    const bool is_bad = result.standing == Standing::kBad;
    if (last == nullptr && is_bad) text += fmt::format("already present in {}\n", result.toolkit);
    if (last != nullptr && last->standing != result.standing) {
      text += fmt::format("{} between {} and {}\n", is_bad ? "appears" : "fixed", last->toolkit, result.toolkit);
    }
    last = &result;
  }
  if (last == nullptr) return "no toolkit can tell\n";
  if (last->standing == Standing::kBad) text += fmt::format("still present in {}\n", last->toolkit);
  return text.empty() ? "no toolkit shows it\n" : text;
}

}  // namespace warpdiff
