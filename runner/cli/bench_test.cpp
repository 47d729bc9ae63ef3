#include <gmock/gmock.h>

#include "runner/testing/command.h"
#include "runner/testing/machine.h"
#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

TEST(BenchCommand, MeasuresWhatItCanWithoutAGpuAndSaysSo) {
  const FakeGpu none("no-device");
  const JsonRun run({"bench", "--time", "0.5s", "--jobs", "1", "--builds", "O3", "--profile", "arithmetic"});
  ASSERT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_THAT(run.errors, testing::HasSubstr("no GPU"));
  EXPECT_EQ(run["executed"], false);
  EXPECT_TRUE(run["reference"].is_null());
  for (const char* row : {"baseline", "limit", "campaign"}) {
    EXPECT_GT(run[row]["programs"], 0) << row;
    EXPECT_GT(run[row]["statements"], run[row]["programs"]) << row;
  }
  EXPECT_EQ(run["limit"]["programs"], run["campaign"]["programs"]);
  EXPECT_GT(run["raw_ptx"]["ptx_instructions_per_second"], 0);
  EXPECT_GT(run["default"]["builds"]["O3"]["ptx_instructions_per_second"], 0);
  EXPECT_GT(run["default"]["strategies"]["random"]["programs"], 0);
  EXPECT_GT(run["cpu_shares"]["NVRTC"], 0);
  EXPECT_GT(run["cpu_shares"]["generation"], 0);
  EXPECT_EQ(run["cpu_shares"]["executor"], 0);
  EXPECT_GT(run["peak_memory_bytes"], 10'000'000);
}

TEST(BenchCommand, HoldsRawPtxAgainstThePtxasProgramAndSkipsWhatItIsTold) {
  SKIP_UNLESS_NVRTC_13_0();
  if (!test_toolkit().tool("ptxas")) GTEST_SKIP() << "this toolkit has no ptxas program";
  const JsonRun run({"bench", "--compile-only", "--time=0.2s", "--jobs=1", "--builds=O3", "--profile=arithmetic",
                     "--skip=baseline,scaling,default"});
  ASSERT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_GT(run["raw_ptx_baseline"]["ptx_instructions_per_second"], 0);
  EXPECT_TRUE(run["default"].is_null());
  EXPECT_THAT(run_warpdiff({"bench", "--compile-only", "--skip=limit"}).errors,
              testing::HasSubstr("--skip: limit not in"));
}

TEST(ReferenceBuild, NeedsAnOptimisedBuildAndNoDebugOne) {
  for (const char* builds : {"reference", "G,O3,reference", "O3,reference,reference"}) {
    const ProgramResult run = run_warpdiff({"replay", "1", "--compile-only", "--builds", builds});
    EXPECT_EQ(run.exit_status, 2) << builds;
    EXPECT_THAT(run.errors, testing::HasSubstr("--builds")) << builds;
  }
}

}  // namespace
}  // namespace warpdiff
