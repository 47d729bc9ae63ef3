#include "reports/bug_report.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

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

TEST(BugReport, SaysWhatTheManualLeavesOpen) {
  const auto report_on = [](const std::string& factor) {
    Dossier finding = {{.failure = {{Verdict::kHang}, "O3"}}};
    finding.reduced = parse("warpdiff 1\nlaunch threads(1)\nrow const i32 in[1] = {" + factor +
                                "}\nrow i32 out[1]\nkernel {\nout[0] = ptx_mul24_hi.i32(in[0], in[0])\n}",
                            "test");
    return bug_report(finding, {.reproductions = {{}}});
  };
  EXPECT_THAT(report_on("8388608"), HasSubstr("## Caution\n\nA factor of PTX's mul24"));
  EXPECT_THAT(report_on("8388607"), Not(HasSubstr("Caution")));
}

TEST(BugReport, KeepsACompilersWordsAsText) {
  const std::string report = bug_report(an_error(), {.reproductions = {{}}});
  EXPECT_THAT(report, HasSubstr("# `error <b>`\n"));
  EXPECT_THAT(report, HasSubstr("````\ncompiler-error ```\n````"));
}

}  // namespace
}  // namespace warpdiff
