#include "reports/ranking.h"

#include <gtest/gtest.h>

#include "corpus/record/ordinary.h"
#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

TEST(Ranking, EachMeritOutweighsAllThatFollowIt) {
  using enum Standing;
  using enum Language;
  const std::vector<Merits> best_first = {
      {kPresent, true, kPlainCpp, true, 2},    {kPresent, true, kPlainCpp, true, 1},
      {kPresent, true, kPlainCpp, false, 9},   {kPresent, true, kIntrinsics, true, 99},
      {kPresent, true, kPtx, true, 999},       {kPresent, false, kPlainCpp, true, 999},
      {kNotTried, true, kPlainCpp, true, 999}, {kFixed, true, kPlainCpp, true, 9999}};
  for (size_t one = 0; one < best_first.size(); ++one) {
    for (size_t other = 0; other < best_first.size(); ++other)
      EXPECT_EQ(best_first[one].outranks(best_first[other]), one < other) << one << ' ' << other;
  }
}

TEST(Ranking, TellsWhatAProgrammerMustWrite) {
  EXPECT_EQ(language_of(small_kernel("out[0] = bits.f32(abs.f32(from_bits.f32(in[0])))\n@syncthreads()")),
            Language::kPlainCpp);
  EXPECT_EQ(language_of(small_kernel("out[0] = mulhi.u32(in[0], in[1])")), Language::kIntrinsics);
  EXPECT_EQ(language_of(small_kernel("out[0] = mulhi.u32(ptx_cnot.u32(in[0]), in[1])")), Language::kPtx);
}

TEST(Ranking, AnExtremeInputConstantOrResultIsNotOrdinary) {
  const auto is_ordinary_with = [](Word input, const std::string& value) {
    Program program = small_kernel("out[0] = bits.f32(" + value + ")");
    program.shape = {};
    program.globals[0].fill = {.values = {input, 0, 0, 0}};
    return has_ordinary_values(program);
  };
  EXPECT_TRUE(is_ordinary_with(7, "neg.f32(cvt.f32.u32(in[0]))"));
  EXPECT_FALSE(is_ordinary_with(0, "neg.f32(cvt.f32.u32(in[0]))"));
  EXPECT_FALSE(is_ordinary_with(0x80000000, "1:f32"));
  EXPECT_FALSE(is_ordinary_with(7, "min.f32(1:f32, 1e30:f32)"));
}

TEST(Ranking, TakesTheCataloguesWordThatALaterToolkitIsFixed) {
  const std::vector<SettingStanding> standings = {{{"13.0", 90}, Standing::kPresent}};
  EXPECT_EQ(standing_in_newest("13.0", standings, "mismatch-78a2943a"), Standing::kFixed);
  EXPECT_EQ(standing_in_newest("13.0", standings, "mismatch-62d077c6"), Standing::kPresent);
  EXPECT_EQ(standing_in_newest("13.2", standings, ""), Standing::kNotTried);
}

}  // namespace
}  // namespace warpdiff
