#include "generator/sweep/memory_sweep.h"

#include <gtest/gtest.h>

#include <set>

#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

TEST(MemorySweep, APassIsDefinedAndHasEveryAccessToAThreadsOwnMemory) {
  const GenerationOptions options = generation_options();
  std::set<const IntrinsicRow*> reached;
  for (uint64_t index = 0; index < memory_kernels_a_pass(); ++index) {
    Program program = memory_kernel(index, options);
    for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { reached.insert(intrinsic.row); });
    if (index % 8 != 0) continue;
    ASSERT_FALSE(validate(program)) << index;
    program.shape.blocks = 2;
    ASSERT_EQ(interpret(program).problem, "") << index;
  }
  for (const IntrinsicRow& row : all_intrinsics()) {
    if ((row.role != Role::kLoad && row.role != Role::kStore) || row.parameters[0].is_constant) continue;
    EXPECT_EQ(reached.contains(&row), options.target.meets(row.needs)) << row.name;
  }
}

TEST(MemorySweep, KeepsToTheFeaturesAndTheTarget) {
  const GenerationOptions options = generation_options({}, "-shared,-cache-hints", {.arch = 75, .toolkit = 1200});
  for (uint64_t index = 0; index < 50; ++index) {
    const Program program = memory_kernel(index, options);
    EXPECT_TRUE(options.allowed.has_all(features_of(program))) << index;
    EXPECT_TRUE(options.target.meets(needs_of(program))) << index;
    EXPECT_GT(count_statements(program), 10U) << index;
  }
}

}  // namespace
}  // namespace warpdiff
