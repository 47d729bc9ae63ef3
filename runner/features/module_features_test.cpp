#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/gen/generate.h"
#include "generator/text/text.h"
#include "runner/harness/measure.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;
using Names = std::vector<std::string>;

Program program_of(std::string_view value, std::string_view functions = "") {
  return parse(fmt::format("warpdiff 1\nlaunch blocks(1) threads(32)\nrow const u32 in[3] = seed 1\nrow u32 out[1]\n"
                           "{}kernel {{\n  out[0] = {}\n}}\n",
                           functions, value),
               "test");
}

std::string function_of(std::string_view name, std::string_view value) {
  return fmt::format("function {}(u32 x) -> u32 noinline {{\n  return {}\n}}\n", name, value);
}

class ModuleFeatures : public testing::Test {
 protected:
  std::vector<Names> names_in(const std::vector<Program>& programs) {
    std::vector<const Program*> module;
    module.reserve(programs.size());
    for (const Program& program : programs) module.push_back(&program);
    FeatureNames names;
    std::vector<Names> named;
    for (const CompilerFeatures& features : measure_features(module, harness_, &names)) {
      named.emplace_back();
      for (const CompilerFeature feature : features) named.back().push_back(names.at(feature));
    }
    return named;
  }

  Harness harness_{{test_toolkit(), 90, {&mode_named("G"), &mode_named("O3")}}};
};

TEST_F(ModuleFeatures, NameInstructionsAndWhatFeedsThem) {
  EXPECT_THAT(
      names_in({program_of("mulhi.u32(xor.u32(in[0], in[1]), in[2])")}).front(),
      AllOf(IsSupersetOf({"ptx-form xor.b32 r r", "ptx-pair xor > mul.hi", "sass-form LOP3 r r z"}),
            Contains(StartsWith("sass-pair LOP3 > IMAD.HI")), Not(Contains(StartsWith("sass-pair IMAD.HI > LOP3")))));
}

TEST_F(ModuleFeatures, DoNotDependOnImmediatesOrOffsets) {
  const auto names = names_in({program_of("xor.u32(in[1], 77:u32)"), program_of("xor.u32(in[2], 4099:u32)")});
  EXPECT_THAT(names[0], Contains("ptx-form xor.b32 r i"));
  EXPECT_EQ(names[0], names[1]);
}

TEST_F(ModuleFeatures, GoToTheProgramWhoseFunctionShowsThem) {
  std::vector<Program> programs(12, program_of("in[0]"));
  programs[1] = program_of("f(in[0])", function_of("f", "mulhi.u32(x, x)"));
  programs[11] = program_of("f(in[0])", function_of("f", "div.u32(x, 7:u32)"));
  programs[10] = program_of("f(in[0])", function_of("f", "shr.u32(x, 3:u32)"));
  const auto names = names_in(programs);
  EXPECT_THAT(names[1], AllOf(Contains(HasSubstr("mul.hi.u32")), Contains(HasSubstr("IMAD.HI"))));
  EXPECT_THAT(names[10], AllOf(Contains(HasSubstr("SHF")), Not(Contains(HasSubstr("IMAD.HI")))));
  EXPECT_THAT(names[0], Not(Contains(HasSubstr("CALL"))));
  EXPECT_THAT(names[11], Contains("vanished div.u32 before PTX"));
}

TEST_F(ModuleFeatures, ShowWhatWasFused) {
  SKIP_UNLESS_NVRTC_13_0();
  EXPECT_THAT(names_in({program_of("min.u32(min.u32(in[0], in[1]), in[2])")}).front(),
              IsSupersetOf({"fused into VIMNMX3", "vanished min.u32 before SASS"}));
}

TEST_F(ModuleFeatures, AreMostlyTheSameAloneAsInAModule) {
  std::vector<Program> programs;
  for (uint64_t seed = 1; seed <= 6; ++seed) programs.push_back(generate(seed, generation_options()).program);
  const auto together = names_in(programs);
  for (size_t position = 0; position < programs.size(); ++position) {
    const Names alone = names_in({programs[position]}).front();
    const auto shared =
        std::ranges::count_if(alone, [&](const auto& name) { return std::ranges::count(together[position], name); });
    EXPECT_GT(10 * shared, 9 * std::max(alone.size(), together[position].size())) << position;
  }
}

TEST(MeasureFeatures, GivesNoneForAProgramThatDoesNotCompile) {
  const FakeNvrtc compiler("internal-error marker=__noinline__");
  Harness harness({open_toolkit(FakeNvrtc::library()), 90, {&mode_named("O3")}});
  const Program bad = program_of("f(in[0])", function_of("f", "x"));
  const Program good = program_of("in[0]");
  EXPECT_THAT(measure_features(std::array{&bad, &good}, harness), testing::ElementsAre(IsEmpty(), Not(IsEmpty())));
}

}  // namespace
}  // namespace warpdiff
