#include "reports/benchmark.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace warpdiff {
namespace {

Benchmark four_jobs() {
  const Throughput campaign = {
      .jobs = 4, .programs = 900, .statements = 18000, .busy_seconds = 40, .reduction_seconds = 4};
  return {.setting = {"13.0", 90},
          .limit = {.jobs = 4, .programs = 900, .busy_seconds = 30},
          .campaign = campaign,
          .scaling = {{.programs = 400, .busy_seconds = 10}, campaign},
          .cpu_seconds = {{"NVRTC", 30}, {"reduction", 10}},
          .peak_memory_bytes = 800'000'000};
}

TEST(Benchmark, DerivesRatesSharesAndSpeedup) {
  const auto record = nlohmann::json::parse(benchmark_json(four_jobs()));
  EXPECT_EQ(record["campaign"]["programs_per_second"], 90);
  EXPECT_EQ(record["campaign"]["statements_per_second"], 1800);
  EXPECT_EQ(record["share_of_limit"], 0.75);
  EXPECT_EQ(record["cpu_shares"]["reduction"], 0.25);
  EXPECT_EQ(record["scaling"][1]["speedup"], 2.5);
}

TEST(Benchmark, GivesTheYieldOfEachBuildAndTheGainOfRawPtx) {
  Benchmark benchmark = four_jobs();
  benchmark.by_default = {.whole = benchmark.campaign, .limit = benchmark.limit};
  benchmark.by_default->builds["O3"] = {.jobs = 4, .ptx_instructions = 9000, .busy_seconds = 1800, .bugs = 3};
  benchmark.raw_ptx = {.ptx_instructions = 600, .busy_seconds = 2};
  benchmark.ptxas_baseline = {.ptx_instructions = 100, .busy_seconds = 1};
  const auto record = nlohmann::json::parse(benchmark_json(benchmark));
  EXPECT_EQ(record["default"]["builds"]["O3"]["bugs_per_core_hour"], 6);
  EXPECT_EQ(record["default"]["builds"]["O3"]["ptx_instructions_per_second"], 20);
  EXPECT_EQ(record["raw_ptx_speedup"], 3);
}

TEST(Benchmark, SaysWhatItCouldNotMeasure) {
  EXPECT_THAT(benchmark_text(four_jobs()), testing::AllOf(testing::HasSubstr("no GPU: nothing was executed"),
                                                          testing::HasSubstr("800 MB, 200 MB a job")));
  EXPECT_TRUE(nlohmann::json::parse(benchmark_json(four_jobs()))["reference"].is_null());
}

}  // namespace
}  // namespace warpdiff
