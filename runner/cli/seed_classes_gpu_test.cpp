#include <gmock/gmock.h>

#include "generator/seeds/seed_classes.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

TEST(SeedClassesGpu, EachSeedGivesTheInterpretersValues) {
  SKIP_WITHOUT_GPU();
  for (const SeedClass& seed : seed_classes()) {
    const JsonRun run({"replay", std::string(seed.name)});
    ASSERT_EQ(run.lines.size(), 1) << run.errors;
    EXPECT_EQ(run["verdict"], "agree") << run.output << run.errors;
    EXPECT_EQ(run["executed"], true) << seed.name;
  }
}

TEST(SeedClassesGpu, TheNegationGivesMinusZero) {
  SKIP_WITHOUT_GPU();
  EXPECT_THAT(run_warpdiff({"replay", "inlined-float-negate"}).output,
              HasSubstr("  G           0x80000000(-0)\n  O3          0x80000000(-0)\n"));
}

}  // namespace
}  // namespace warpdiff
