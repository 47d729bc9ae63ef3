#include "reports/history.h"

#include <gtest/gtest.h>

#include <vector>

namespace warpdiff {
namespace {

using enum Standing;

TEST(History, FollowsABugThatComesAndGoes) {
  const std::vector<ToolkitResult> results = {
      {"12.0", kGood}, {"12.4", kCannotTell}, {"12.6", kBad}, {"13.0", kGood}, {"13.2", kBad}};
  EXPECT_EQ(describe_history(results),
            "appears between 12.0 and 12.6\nfixed between 12.6 and 13.0\nappears between 13.0 and 13.2\n"
            "still present in 13.2\n");
}

TEST(History, AToolkitThatStoppedShortOfTheBugCannotTell) {
  EXPECT_EQ(standing_of(Verdict::kInvalid, Verdict::kCompilerCrash), kCannotTell);
  EXPECT_EQ(standing_of(Verdict::kCompiled, Verdict::kMismatch), kCannotTell);
  EXPECT_EQ(standing_of(Verdict::kCompilerCrash, Verdict::kMismatch), kCannotTell);
  EXPECT_EQ(standing_of(Verdict::kCompiled, Verdict::kCompilerCrash), kGood);
  EXPECT_EQ(standing_of(Verdict::kHang, Verdict::kMismatch), kBad);
}

}  // namespace
}  // namespace warpdiff
