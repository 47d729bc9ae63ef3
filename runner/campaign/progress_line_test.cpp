#include "runner/campaign/progress_line.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

TEST(ProgressLine, SaysTheTimeLeftInPlainWordsAndFitsItsWidth) {
  const Progress progress = {10, 125, 800, 80, 3, 2, 1, 0.25, "random 100%"};
  EXPECT_EQ(progress_line(progress, 200),
            "2 min 5 s left: 1 bug, 800 programs (80/s), 3 failed, 2 to examine; sweep 25% done; cores: random 100%");
  EXPECT_EQ(progress_line(progress, 40), "2 min 5 s left: 1 bug, 800 programs");
  for (size_t width = 0; width < 120; ++width) EXPECT_LE(progress_line(progress, width).size(), width);
  EXPECT_EQ(progress_line({.seconds = 7300, .bugs = 2}, 80), "2 h 1 min: 2 bugs, 0 programs (0/s), 0 failed");
}

}  // namespace
}  // namespace warpdiff
