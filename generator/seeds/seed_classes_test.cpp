#include "generator/seeds/seed_classes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "generator/emit/emit.h"
#include "generator/interp/interpret.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

const Program& seed(std::string_view name) {
  return std::ranges::find(seed_classes(), name, &SeedClass::name)->program;
}

std::set<Word> distinct_outputs(const Program& program) {
  const Bytes words = interpret(program).outputs.at(0);
  std::set<Word> values;
  for (size_t index = 0; index < words.size() / 4; ++index) values.insert(element_of(words, Scalar::kU32, index));
  return values;
}

TEST(SeedClasses, EachHasOneRightAnswer) {
  for (const SeedClass& row : seed_classes()) EXPECT_EQ(interpret(row.program).problem, "") << row.name;
}

TEST(SeedClasses, TheNegationGivesMinusZeroAndTheOthersVariedValues) {
  for (const SeedClass& row : seed_classes()) {
    if (row.name == "inlined-float-negate") {
      EXPECT_THAT(distinct_outputs(row.program), ElementsAre(0x80000000));
    } else {
      EXPECT_THAT(distinct_outputs(row.program), SizeIs(testing::Gt(16))) << row.name;
    }
  }
}

TEST(SeedClasses, AreSpelledAsUsersWroteThem) {
  EXPECT_THAT(emit(seed("inlined-float-negate")),
              AllOf(HasSubstr("__device__ float outside_(const float p[2])"), HasSubstr("outside_(corners_[1])")));
  EXPECT_THAT(emit(seed("shared-pointer-return")),
              AllOf(HasSubstr("__shared__ Trace* claimed_;"), HasSubstr("__fadd_rn(__fmul_rn(")));
}

}  // namespace
}  // namespace warpdiff
