// What only NVIDIA's tools can say of mutants: that they compile, and that the interpreter's answer is the GPU's.
#include <gtest/gtest.h>

#include "generator/interp/interpret.h"
#include "generator/mutate/testing/lineage.h"
#include "generator/text/text.h"
#include "runner/harness/harness.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

std::vector<Program> mutants_for(const Testbed& testbed, int families, int generations) {
  const GenerationOptions options = generation_options("", "-child-launches", testbed.target());
  std::vector<Program> mutants;
  for (Mutant& mutant : Lineage(random_programs(families, options), generations, options).defined) {
    mutants.push_back(std::move(mutant.program));
  }
  return mutants;
}

TEST(Mutants, CompileWithAndWithoutOptimisation) {
  Harness harness({.toolkit = test_toolkit(), .arch = 90});
  const std::vector<Program> mutants = mutants_for(harness.testbed(), 12, 3);
  ASSERT_GE(mutants.size(), 30);
  std::vector<const Program*> module;
  module.reserve(mutants.size());
  for (const Program& mutant : mutants) module.push_back(&mutant);
  for (const char* mode : {"G", "O3"}) {
    int failures = 0;
    for (const Observation& seen : harness.observe(module, mode_named(mode), {.execute = false})) {
      EXPECT_EQ(seen.refusal, Refusal::kNone) << mode << '\n' << seen.log;
      failures += seen.outcome.verdict == Verdict::kCompiled ? 0 : 1;
    }
    // A mutant may well crash the optimiser.
    EXPECT_LE(failures, mode == std::string_view("G") ? 0 : 2) << mode;
  }
}

TEST(MutantsGpu, AgreeWithTheInterpreterWithoutOptimisation) {
  SKIP_WITHOUT_GPU();
  const Gpu& gpu = test_gpus().gpus.front();
  Harness harness(Testbed{.toolkit = test_toolkit(), .arch = gpu.arch, .gpu = gpu}.fresh());
  const std::vector<Program> mutants = mutants_for(harness.testbed(), 40, 5);
  ASSERT_GE(mutants.size(), 180);
  for (const Program& mutant : mutants) {
    const Observation seen = harness.observe(mutant, {}, mode_named("G"));
    EXPECT_EQ(seen.against(digest_of(interpret(mutant).outputs)).verdict, Verdict::kAgree) << seen.log << print(mutant);
  }
}

}  // namespace
}  // namespace warpdiff
