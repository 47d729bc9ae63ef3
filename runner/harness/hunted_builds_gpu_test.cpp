#include <gtest/gtest.h>

#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/sweep/context_sweep.h"
#include "generator/sweep/sweep.h"
#include "runner/harness/harness.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

// Nearly all bugs are in the optimising part of ptxas. Without it, a wrong result points at the build's own steps.
TEST(HuntedBuildsGpu, AgreeWithTheInterpreterWhenPtxasDoesNotOptimise) {
  SKIP_WITHOUT_GPU();
  const Gpu& gpu = test_gpus().gpus.front();
  Harness harness(Testbed{.toolkit = test_toolkit(), .arch = gpu.arch, .gpu = gpu}.fresh());
  const GenerationOptions options = generation_options("", "-child-launches", harness.testbed().target());
  std::vector<Program> programs;
  for (uint64_t seed = 0; seed < 96; ++seed) programs.push_back(generate(seed, options).program);
  for (uint64_t index = 0; index < 4; ++index) {
    programs.push_back(ContextSweep(options).kernel(index));
    programs.push_back(tangle_kernel(index, options));
  }
  std::vector<const Program*> module;
  std::vector<Digest> expected;
  for (const Program& program : programs) {
    module.push_back(&program);
    expected.push_back(digest_of(interpret(program).outputs));
  }
  for (const BuildMode& mode : standard_builds().all()) {
    if (!mode.is_derived || !can_build(test_toolkit(), mode)) continue;
    const std::vector<Observation> seen = harness.observe(module, mode);
    int agreeing = 0;
    for (size_t index = 0; index < seen.size(); ++index) {
      const Verdict verdict = seen[index].against(expected[index]).verdict;
      agreeing += verdict == Verdict::kAgree ? 1 : 0;
      // The others have an optimiser before ptxas, and it has bugs.
      const bool may_be_wrong = mode.steps.front().is_tested;
      EXPECT_TRUE(may_be_wrong || verdict != Verdict::kMismatch) << mode.name << ", program " << index;
    }
    EXPECT_GE(agreeing, 90) << mode.name;
  }
}

}  // namespace
}  // namespace warpdiff
