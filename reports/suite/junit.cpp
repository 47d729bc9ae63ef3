#include <fmt/format.h>

#include <map>

#include "corpus/store/json_forms.h"
#include "reports/suite/results.h"

namespace warpdiff {
namespace {

// XML cannot hold most control characters, U+FFFE, U+FFFF or broken UTF-8, even escaped.
std::string escaped(const std::string& raw) {
  const std::string valid = nlohmann::json::parse(json_line(raw));
  std::string text;
  for (const char letter : valid) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::string_view("<>&\"\r").find(letter) != std::string_view::npos) {
      text += fmt::format("&#{};", code);
    } else if (code < ' ' && letter != '\n' && letter != '\t') {
      text += fmt::format("\\x{:02x}", code);
    } else {
      text += code >= 0xbe && text.ends_with("\xef\xbf") ? '\xbd' : letter;
    }
  }
  return text;
}

std::string_view element_for(TestStatus status, bool expect_failures) {
  switch (status) {
    case TestStatus::kKnownFailure: return expect_failures ? "skipped" : "failure";
    case TestStatus::kNewFailure: return "failure";
    case TestStatus::kSkipped: return "skipped";
    case TestStatus::kInvalid: return "error";
    case TestStatus::kPassed:
    case TestStatus::kNowFixed: break;
  }
  return "";
}

std::string contents_of(const TestResult& result, std::string_view element) {
  if (result.status == TestStatus::kNowFixed) return "<system-out>now fixed</system-out>";
  if (element.empty()) return "";
  const bool has_failed = is_bug(result.failure.outcome.verdict);
  const std::string message =
      fmt::format("{}: {}", name_of(result.status),
                  has_failed ? result.title : result.details.substr(0, result.details.find('\n')));
  const std::string type = element == "skipped" ? "" : fmt::format(" type=\"{}\"", result.verdict_name());
  return fmt::format("<{0} message=\"{1}\"{2}>{3}</{0}>", element, escaped(message), type, escaped(result.details));
}

}  // namespace

std::string junit_xml(const std::string& suite, std::span<const TestResult> results, bool expect_failures) {
  std::map<std::string_view, size_t> counts;
  double seconds = 0;
  std::string cases;
  for (const TestResult& result : results) {
    const std::string_view element = element_for(result.status, expect_failures);
    ++counts[element];
    seconds += result.seconds;
    cases += fmt::format("    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                         escaped(result.name), escaped(suite), result.seconds, contents_of(result, element));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     escaped(suite), results.size(), counts["failure"], counts["error"], counts["skipped"], seconds,
                     cases);
}

}  // namespace warpdiff
