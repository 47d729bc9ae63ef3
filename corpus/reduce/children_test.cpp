#include <gtest/gtest.h>

#include "corpus/patterns/labels.h"
#include "corpus/reduce/reduce.h"
#include "generator/gen/generate.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// As for a crash that needs just that construct.
Program reduced_while_it_has(const std::string& construct, uint64_t seed) {
  const StillFails has_it = [&](std::span<const Specimen> batch) {
    std::vector<bool> answers;
    for (const Specimen& specimen : batch) answers.push_back(constructs_of(specimen.program).contains(construct));
    return answers;
  };
  Program program = generate(seed, generation_options("launches", "+printf")).program;
  program.shape.blocks = 2;
  return reduce_launch(reduce_code(std::move(program), has_it), has_it);
}

TEST(ReduceChildren, KeepsALaunchOrAPrintOnlyWhereItIsNeeded) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const Program launching = reduced_while_it_has("child launch", seed);
    EXPECT_TRUE(has_children(launching));
    EXPECT_FALSE(features_of(launching).has(Feature::kPrintf)) << print(launching);
    EXPECT_LE(count_statements(launching), 3) << print(launching);
    const Program printing = reduced_while_it_has("printf", seed);
    EXPECT_FALSE(has_children(printing)) << print(printing);
    EXPECT_LE(count_statements(printing), 2) << print(printing);
  }
}

}  // namespace
}  // namespace warpdiff
