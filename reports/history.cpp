#include "reports/history.h"

#include <fmt/format.h>

namespace warpdiff {

std::string describe_history(std::span<const ToolkitResult> results) {
  std::string text;
  const ToolkitResult* last = nullptr;
  for (const ToolkitResult& result : results) {
    if (result.standing == Standing::kNotTried) continue;
    const bool is_bad = result.standing == Standing::kPresent;
    if (last == nullptr && is_bad) text += fmt::format("already present in {}\n", result.toolkit);
    if (last != nullptr && last->standing != result.standing) {
      text += fmt::format("{} between {} and {}\n", is_bad ? "appears" : "fixed", last->toolkit, result.toolkit);
    }
    last = &result;
  }
  if (last == nullptr) return "no toolkit can tell\n";
  if (last->standing == Standing::kPresent) text += fmt::format("still present in {}\n", last->toolkit);
  return text.empty() ? "no toolkit shows it\n" : text;
}

}  // namespace warpdiff
