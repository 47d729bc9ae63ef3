#include <fmt/format.h>
#include <gtest/gtest.h>

#include "corpus/stopwatch.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "runner/harness/device_runtime.h"
#include "runner/harness/harness.h"
#include "runner/testing/children_sample.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

class ChildrenGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    if (const auto why = why_no_child_launches(test_toolkit())) GTEST_SKIP() << *why;
  }

  static Testbed testbed() {
    const Gpu& gpu = test_gpus().gpus.front();
    return Testbed{test_toolkit(), gpu.arch, {}, gpu}.fresh();
  }

  // `names` has one for each program.
  static void expect_right_answers(const std::vector<Program>& programs, const std::vector<std::string>& names,
                                   const char* second_build) {
    std::vector<const Program*> batch;
    std::vector<Digest> expected;
    for (const Program& program : programs) {
      const Interpretation reference = interpret(program);
      ASSERT_EQ(reference.problem, "") << names[batch.size()];
      batch.push_back(&program);
      expected.push_back(digest_of(reference.outputs));
    }
    Harness harness(testbed());
    for (const char* mode : {"G", second_build}) {
      Tally tally;
      const Stopwatch time;
      const std::vector<Observation> seen = harness.observe(batch, mode_named(mode), {.tally = &tally});
      fmt::print("{}: {} programs in {} ms, {} of them on the GPU\n", mode, batch.size(), time.milliseconds(),
                 tally.core_milliseconds["waiting for the GPU"]);
      for (size_t index = 0; index < batch.size(); ++index) {
        const Outcome outcome = seen[index].against(expected[index]);
        EXPECT_EQ(name_of(outcome.verdict), "agree")
            << names[index] << " in " << mode << ": " << outcome.signature << '\n'
            << seen[index].log;
      }
    }
  }
};

TEST_F(ChildrenGpu, TheSimplestLaunchAndEveryStreamGiveTheRightAnswer) {
  expect_right_answers({simplest_child_launch(), children_sample()}, {"the simplest launch", kChildrenSample}, "O3");
}

TEST_F(ChildrenGpu, GeneratedProgramsGiveTheRightAnswer) {
  std::vector<Program> programs;
  std::vector<std::string> names;
  for (uint64_t seed = 0; seed < 66; ++seed) {
    // The last few print without children, so they are not linked.
    const char* profile = seed < 60 ? "launches" : "calls";
    const char* features = seed % 2 == 0 || seed >= 60 ? "+printf" : "+registers";
    programs.push_back(generate(seed, generation_options(profile, features, testbed().target())).program);
    names.push_back(fmt::format("--seed {} --profile {} --features {}", seed, profile, features));
  }
  // An optimising ptxas gets some random programs wrong.
  expect_right_answers(programs, names, "ptxas-O0");
}

TEST_F(ChildrenGpu, ALaunchThatTheDeviceRuntimeRefusesIsInvalidAndLeavesNoTrace) {
  Program refused = simplest_child_launch();
  std::get<ChildLaunch>(refused.kernel.body[0].node).threads.bits = 2048;
  const auto seen =
      Harness(testbed()).observe(std::array{&std::as_const(refused), &simplest_child_launch()}, mode_named("O3"));
  EXPECT_EQ(name_of(seen[0].outcome.verdict), "invalid") << seen[0].outcome.signature;
  EXPECT_EQ(name_of(seen[1].outcome.verdict), "agree") << seen[1].outcome.signature;
}

TEST_F(ChildrenGpu, PrintedTextStaysOffTheProgramsStreams) {
  ScratchFolder folder;
  const ProgramResult result =
      run_warpdiff({"replay", folder.write("a.wd", "warpdiff 1\nkernel {\n@printf(424242)\n}\n")});
  EXPECT_EQ(result.exit_status, 0) << result.output << result.errors;
  EXPECT_EQ((result.output + result.errors).find("424242"), std::string::npos);
}

}  // namespace
}  // namespace warpdiff
