#include <gmock/gmock.h>

#include <set>

#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

TEST(GenerateChildren, TheWholeGridHasOneAnswerToWhichChildrenAdd) {
  const GenerationOptions options = generation_options("launches");
  std::set<ChildLaunch::Stream> streams;
  int changed = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Program program = generate(seed, options).program;
    const Interpretation whole = interpret(program);
    ASSERT_EQ(whole.problem, "") << "seed " << seed;
    for_each_stmt(program.kernel.body, [&](Stmt& stmt) {
      if (const auto* launch = std::get_if<ChildLaunch>(&stmt.node)) {
        streams.insert(launch->stream);
        stmt = {Scope{}};
      }
    });
    changed += interpret(program).outputs != whole.outputs ? 1 : 0;
  }
  EXPECT_EQ(streams.size(), 3);
  EXPECT_GE(changed, 30);
}

TEST(GenerateChildren, ByDefaultTheyAreRareAndComeTogether) {
  constexpr uint64_t kBatch = 48;
  const GenerationOptions options = generation_options();
  const GenerationOptions unlinked = generation_options({}, {}, {.arch = 90, .toolkit = 1300});
  std::set<uint64_t> batches;
  int count = 0;
  for (uint64_t seed = 0; seed < 32 * kBatch; ++seed) {
    if (!has_children(generate(seed, options).program)) continue;
    ++count;
    batches.insert(seed / kBatch);
    EXPECT_FALSE(has_children(generate(seed, unlinked).program)) << "seed " << seed;
  }
  EXPECT_THAT(count, testing::AllOf(testing::Ge(15), testing::Le(31)));
  EXPECT_EQ(batches.size(), 1);
}

}  // namespace
}  // namespace warpdiff
