#include <gmock/gmock.h>

#include <set>

#include "generator/emit/emit.h"
#include "generator/gen/generate.h"
#include "generator/input_error.h"

namespace warpdiff {
namespace {

TEST(Spellings, AreAllDrawnAndChangeTheCode) {
  std::set<Spelling> drawn;
  for (const char* profile : {"cpp", "libraries"}) {
    for (uint64_t seed = 0; seed < 150; ++seed) {
      const Program program = generate(seed, generation_options(profile)).program;
      Program plain = program;
      plain.spellings.clear();
      EXPECT_EQ(emit(program) == emit(plain), program.spellings.empty()) << profile << ", seed " << seed;
      drawn.insert(program.spellings.begin(), program.spellings.end());
    }
  }
  for (const SpellingInfo& row : kSpellings) EXPECT_TRUE(drawn.contains(row.spelling)) << row.name;
}

TEST(Spellings, OfLibrariesNeedTheHeaders) {
  constexpr Target kBare = {.arch = 90, .toolkit = 1300};
  EXPECT_THAT([&] { generation_options("libraries", "", kBare); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("needs CUDA's headers")));
  EXPECT_FALSE(with_profile(generation_options("", "", kBare), "libraries"));
  EXPECT_TRUE(with_profile(generation_options("", "", kBare), "cpp"));
}

}  // namespace
}  // namespace warpdiff
