#include <gmock/gmock.h>

#include "generator/gen/generate.h"
#include "generator/gen/profiles.h"
#include "generator/input_error.h"
#include "generator/interp/interpret.h"
#include "generator/ir/liveness.h"
#include "generator/ir/usage.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

void expect_defined_on_whole_grid(const Program& program) {
  ASSERT_EQ(validate(program).value_or(Problem{}).message, "");
  ASSERT_EQ(interpret(program).problem, "");
}

TEST(LargePrograms, HaveAboutTheSizeAskedForAndOneAnswer) {
  for (const auto& [profile, size, seeds] :
       {std::tuple{"large", 200, 33}, {"large", kLargestSize, 4}, {"", 200, 12}, {"mixed", kLargestSize, 3}}) {
    const GenerationOptions options = generation_options(profile, "", kDefaultTarget, size);
    for (int seed = 0; seed < seeds; ++seed) {
      SCOPED_TRACE(testing::Message() << profile << ", size " << size << ", seed " << seed);
      const Program program = generate(seed, options).program;
      ASSERT_NO_FATAL_FAILURE(expect_defined_on_whole_grid(program));
      EXPECT_NEAR(count_statements(program), size, size / 3.0);
      EXPECT_GE(count_live_statements(program) * 100, count_statements(program) * 85);
      EXPECT_EQ(parse(print(program), "generated"), program);
    }
  }
}

TEST(LargePrograms, TakeTheSkeletonsInTurn) {
  const GenerationOptions options = generation_options("large");
  const std::vector<const Profile*> skeletons = skeleton_profiles(options.allowed);
  ASSERT_EQ(skeletons.size(), 11);
  for (uint64_t seed = 20; seed < 31; ++seed) {
    EXPECT_EQ(generate(seed, options).program, generate(seed, generation_options(skeletons[seed % 11]->name)).program);
  }
}

TEST(LargePrograms, KeepToTheFeaturesAllowed) {
  for (const char* off : {"-narrow,-int64,-float", "-shared,-products", "-divide,-unroll,-warp,-restrict,-switch"}) {
    const GenerationOptions options = generation_options("large", off, kDefaultTarget, 120);
    for (uint64_t seed = 0; seed < 22; ++seed) {
      const Program program = generate(seed, options).program;
      EXPECT_TRUE(options.allowed.has_all(features_of(program))) << off << ", seed " << seed;
    }
  }
}

TEST(LargePrograms, AreRefusedWhereTheyCannotBeMade) {
  const auto refuses = [](std::string_view profile, std::string_view features, int size, const std::string& cause) {
    EXPECT_THAT([&] { generation_options(profile, features, kDefaultTarget, size); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  refuses("", "+recursion", 500, "'recursion' needs a small stack");
  refuses("launches", "", 500, "'child-launches', which needs a small stack");
  refuses("stencil", "-shared", 0, "needs the feature 'shared'");
  refuses("large", "-loops", 0, "needs the feature 'loops'");
}

}  // namespace
}  // namespace warpdiff
