#include "reports/history.h"

#include <gtest/gtest.h>

#include <vector>

namespace warpdiff {
namespace {

using enum Standing;

TEST(History, FollowsABugThatComesAndGoes) {
  const std::vector<ToolkitResult> results = {
      {"12.0", kFixed}, {"12.4", kNotTried}, {"12.6", kPresent}, {"13.0", kFixed}, {"13.2", kPresent}};
  EXPECT_EQ(describe_history(results),
            "appears between 12.0 and 12.6\nfixed between 12.6 and 13.0\nappears between 13.0 and 13.2\n"
            "still present in 13.2\n");
}

}  // namespace
}  // namespace warpdiff
