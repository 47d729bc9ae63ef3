// What only NVIDIA's tools can say of mutants: that they compile, and that the interpreter's answer is the GPU's.
#include <gtest/gtest.h>

#include "generator/interp/interpret.h"
#include "generator/mutate/testing/lineage.h"
#include "generator/text/text.h"
#include "runner/lab/lab.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

std::vector<Program> mutants_for(const Rig& rig, int families, int generations) {
  const GenerationOptions options = generation_options("", "-child-launches", rig.target());
  std::vector<Program> mutants;
  for (Mutant& mutant : Lineage(random_programs(families, options), generations, options).defined) {
    mutants.push_back(std::move(mutant.program));
  }
  return mutants;
}

TEST(Mutants, CompileWithAndWithoutOptimisation) {
  Lab lab({.toolkit = test_toolkit(), .arch = 90});
  const std::vector<Program> mutants = mutants_for(lab.rig(), 12, 3);
  ASSERT_GE(mutants.size(), 30);
  std::vector<const Program*> module;
  module.reserve(mutants.size());
  for (const Program& mutant : mutants) module.push_back(&mutant);
  for (const char* mode : {"G", "O3"}) {
    int failures = 0;
    for (const Observation& seen : lab.observe(module, mode_named(mode), {.execute = false})) {
      EXPECT_FALSE(seen.is_rejected) << mode << '\n' << seen.log;
      failures += seen.outcome.verdict == Verdict::kCompiled ? 0 : 1;
    }
    // A mutant may well crash the optimiser.
    EXPECT_LE(failures, mode == std::string_view("G") ? 0 : 2) << mode;
  }
}

TEST(MutantsGpu, AgreeWithTheInterpreterWithoutOptimisation) {
  SKIP_WITHOUT_GPU();
  const Gpu& gpu = test_gpus().gpus.front();
  Lab lab(Rig{.toolkit = test_toolkit(), .arch = gpu.arch, .gpu = gpu}.fresh());
  const std::vector<Program> mutants = mutants_for(lab.rig(), 40, 5);
  ASSERT_GE(mutants.size(), 180);
  for (const Program& mutant : mutants) {
    const Observation seen = lab.observe(mutant, {}, mode_named("G"));
    EXPECT_EQ(seen.against(digest_of(interpret(mutant).outputs)).verdict, Verdict::kAgree) << seen.log << print(mutant);
  }
}

}  // namespace
}  // namespace warpdiff
