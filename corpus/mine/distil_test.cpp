#include "corpus/mine/distil.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr CompilerFeature kProduct = 1;
constexpr CompilerFeature kExclusiveOr = 2;

class Distilling : public testing::Test {
 protected:
  static CompilerFeatures features_in(const Program& program) {
    CompilerFeatures features;
    if (print(program).find("mul.u32") != std::string::npos) features.push_back(kProduct);
    if (print(program).find("xor.u32") != std::string::npos) features.push_back(kExclusiveOr);
    return features;
  }

  std::optional<Assayed> distil_for(const CompilerFeatures& duty, int effort = 50) {
    Assay assay;
    assay.measure = [&](std::span<const Specimen> specimens) {
      ++compiles_;
      std::vector<CompilerFeatures> features;
      for (const Specimen& specimen : specimens) features.push_back(features_in(specimen.program));
      return features;
    };
    assay.examine = [&](const Specimen& specimen) {
      return Assayed{specimen.program, features_in(specimen.program), {}, passes_(specimen.program)};
    };
    return distil(program_, duty, assay, {.effort = effort});
  }

  const Program program_ = parse(R"(warpdiff 1
launch blocks(16) threads(256)
row const u32 in[3] = seed 1
row u32 out[3]
kernel {
  out[0] = xor.u32(in[0], in[1])
  out[1] = add.u32(mul.u32(in[1], in[2]), in[0])
  out[2] = sub.u32(in[2], in[0])
}
)",
                                 "program");
  std::function<bool(const Program&)> passes_ = [](const Program&) { return true; };
  int compiles_ = 0;
};

TEST_F(Distilling, KeepsItsDutyOnAFewThreadsAndDropsTheRest) {
  const Assayed test = distil_for({kProduct}).value();
  EXPECT_THAT(print(test.program), AllOf(HasSubstr("mul.u32"), Not(HasSubstr("xor")), Not(HasSubstr("sub.u32"))));
  EXPECT_EQ(test.program.shape.threads(), 8);
  EXPECT_EQ(test.features, CompilerFeatures{kProduct});
}

TEST_F(Distilling, SpendsNoMoreThanTheEffort) {
  EXPECT_EQ(distil_for({kProduct}, 0).value().program.kernel, program_.kernel);
  EXPECT_EQ(compiles_, 0);
  distil_for({kProduct}, 1);
  EXPECT_EQ(compiles_, 1);
}

TEST_F(Distilling, FallsBackWhenTheReducedProgramTripsABug) {
  passes_ = [](const Program& program) { return features_in(program).size() == 2; };
  EXPECT_EQ(distil_for({kProduct}).value().program.kernel, program_.kernel);
}

TEST_F(Distilling, GivesNothingWhenNoFormPasses) {
  passes_ = [](const Program&) { return false; };
  EXPECT_FALSE(distil_for({kProduct}));
}

}  // namespace
}  // namespace warpdiff
