#pragma once

#include <span>
#include <string>

#include "corpus/failure.h"

// How the tests of a suite fared, for people and tools.
namespace warpdiff {

enum class TestStatus : uint8_t { kPassed, kKnownFailure, kNewFailure, kNowFixed, kSkipped, kInvalid };

inline constexpr auto kTestStatusNames =
    std::to_array<std::string_view>({"passed", "known failure", "new failure", "now fixed", "skipped", "invalid"});

constexpr std::string_view name_of(TestStatus status) { return kTestStatusNames[static_cast<size_t>(status)]; }

struct TestResult {
  std::string name;
  std::string file;
  std::string title = {};
  TestStatus status = TestStatus::kSkipped;
  Failure failure = {};  // Without a build if nothing was compiled.
  bool executed = false;
  std::string details = {};  // A log, wrong values, or why it was skipped.
  double seconds = 0;
  std::string last_file = {};  // Its own, or that of the case at which it stopped.
  bool names_nvcc = false;     // So that CTest builds it otherwise than replay.

  [[nodiscard]] std::string_view verdict_name() const;
  [[nodiscard]] bool has_passed() const { return status == TestStatus::kPassed || status == TestStatus::kNowFixed; }
  [[nodiscard]] bool has_failed() const {
    return status == TestStatus::kKnownFailure || status == TestStatus::kNewFailure;
  }
};

// Empty for a test that passed or was skipped.
std::string result_text(const TestResult& result);
std::string result_json(const TestResult& result);
// Such as "56 tests: 3 known failure, 53 skipped".
std::string results_summary(std::span<const TestResult> results);

// With `expect_failures`, a known failure counts as skipped.
std::string junit_xml(const std::string& suite, std::span<const TestResult> results, bool expect_failures);

}  // namespace warpdiff
