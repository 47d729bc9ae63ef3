#include "generator/sweep/fitted_indices.h"

#include <gtest/gtest.h>

#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/ir/validate.h"

namespace warpdiff {
namespace {

constexpr uint64_t kFittedTests = 300;

Program with_one_fitted_test(uint64_t seed) {
  Draft draft(seed, generation_options({}, {}).allowed, {});
  if (seed % 4 == 0) draft.use_uniform_inputs();
  add_fitted_indices(draft);
  Program program = std::move(draft).finish();
  program.shape.blocks = 4;
  return program;
}

TEST(FittedIndices, AreInsideTheirTables) {
  for (uint64_t seed = 0; seed < kFittedTests; ++seed) {
    const Program program = with_one_fitted_test(seed);
    const std::optional<Problem> problem = validate(program);
    ASSERT_EQ(problem ? problem->message : "", "") << seed;
    ASSERT_EQ(interpret(program).problem, "") << seed;
  }
}

TEST(FittedIndices, MostlyLeaveTheirTablesWithOtherInputs) {
  uint64_t undefined = 0;
  for (uint64_t seed = 0; seed < kFittedTests; ++seed) {
    Program program = with_one_fitted_test(seed);
    for (Variable& global : program.globals) {
      if (!global.fill.values.empty()) global.fill = {.seed = seed};
    }
    undefined += interpret(program).defined() ? 0 : 1;
  }
  EXPECT_GT(undefined, kFittedTests / 2);
}

}  // namespace
}  // namespace warpdiff
