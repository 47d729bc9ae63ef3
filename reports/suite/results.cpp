#include "reports/suite/results.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/json_forms.h"
#include "corpus/words.h"

namespace warpdiff {

std::string_view TestResult::verdict_name() const {
  return failure.build.empty() ? name_of(status) : name_of(failure.outcome.verdict);
}

std::string result_text(const TestResult& result) {
  if (result.status == TestStatus::kNowFixed) return fmt::format("{}: now fixed\n", result.name);
  if (!result.has_failed()) return "";
  const std::string line = fmt::format("{}: {}: {}\n", result.name, name_of(result.status), result.verdict_name());
  return result.status == TestStatus::kNewFailure ? line + result.details : line;
}

std::string result_json(const TestResult& result) {
  return json_line({{"target", result.file},
                    {"test", result.name},
                    {"title", result.title},
                    {"verdict", result.verdict_name()},
                    {"result", name_of(result.status)},
                    {"executed", result.executed},
                    {"build", result.failure.build},
                    {"signature", result.failure.outcome.signature},
                    {"details", result.details},
                    {"seconds", result.seconds}});
}

std::string results_summary(std::span<const TestResult> results) {
  std::vector<std::string> parts;
  for (size_t status = 0; status < kTestStatusNames.size(); ++status) {
    const auto count = std::ranges::count(results, static_cast<TestStatus>(status), &TestResult::status);
    const bool is_plural = count > 1 && kTestStatusNames[status].ends_with("failure");
    if (count > 0) parts.push_back(fmt::format("{} {}{}", count, kTestStatusNames[status], is_plural ? "s" : ""));
  }
  return fmt::format("{}{}{}", so_many(results.size(), "test"), parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

}  // namespace warpdiff
