#include "reports/health.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

TEST(Health, ACompilersBugsAreRoutine) {
  const Health health = health_of({.health = {{"compile workers crashed or stuck", 1200},
                                              {"compile workers stopped by an internal error", 58},
                                              {"programs kept from build G for a known bug", 3}}});
  EXPECT_EQ(health.verdict, "Healthy.");
  EXPECT_EQ(health.routine,
            (Counts{{"compiles that met a compiler bug", 1258}, {"programs kept from build G for a known bug", 3}}));
}

TEST(Health, DroppedHitsAndLostCardsAreTroubleAndEachCountsOnce) {
  const Health health =
      health_of({.flaky = 2, .dropped = 7, .health = {{"GPU 1 lost", 1}, {"flaky results on GPU 1", 2}}});
  EXPECT_EQ(health.verdict, "Needs a look: a GPU was given up; hits were dropped; some hits did not repeat.");
  EXPECT_EQ(health.trouble, (Counts{{"GPU 1 lost", 1}, {"flaky results on GPU 1", 2}, {"hits dropped unexamined", 7}}));
  EXPECT_EQ(health_of({.health = {{"something new", 1}}}).verdict, "Needs a look: something new.");
}

}  // namespace
}  // namespace warpdiff
