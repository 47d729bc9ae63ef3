#include "reports/bug_report.h"

#include <gmock/gmock.h>

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::Not;
using enum Reproduction::Result;

Dossier an_error() { return {{.title = "error <b>", .failure = {{Verdict::kCompilerError, "```"}, "O3"}}}; }

TEST(BugReport, GivesTheCommandsThatShowedTheBug) {
  const std::string report = bug_report(
      an_error(), {.reproductions = {{"repro.cu", {"first way"}, kNotShown}, {"other", {"second way"}, kShown}}});
  EXPECT_THAT(report, HasSubstr("second way\n```\n\nThese commands were run, and showed the bug"));
  EXPECT_THAT(report, Not(HasSubstr("first way")));
}

TEST(BugReport, DoesNotClaimWhatWasNotSeen) {
  for (const auto result : {kNotRun, kNotShown}) {
    const std::string report = bug_report(an_error(), {.reproductions = {{"repro.cu", {"a way"}, result}}});
    EXPECT_THAT(report, HasSubstr("**not**"));
    EXPECT_THAT(report, Not(HasSubstr("showed the bug")));
  }
}

TEST(BugReport, KeepsACompilersWordsAsText) {
  const std::string report = bug_report(an_error(), {.reproductions = {{}}});
  EXPECT_THAT(report, HasSubstr("# error \\<b\\>"));
  EXPECT_THAT(report, HasSubstr("````\ncompiler-error ```\n````"));
}

}  // namespace
}  // namespace warpdiff
