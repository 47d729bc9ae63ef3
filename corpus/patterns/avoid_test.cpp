#include "corpus/patterns/avoid.h"

#include <gmock/gmock.h>

#include "corpus/reduce/reduce.h"
#include "corpus/testing/small_kernel.h"
#include "generator/gen/generate.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

Pattern sum_of_product() {
  return {.tree = {.labels = {"add.u32", "sub.u32"}, .operands = {{.labels = {"mul.u32"}, .is_cut = true}, {}}}};
}

Pattern square() { return {.tree = {.labels = {"mul.u32"}, .operands = {{.twin = 1}, {.twin = 1}}, .is_cut = true}}; }

Pattern loop_start() {
  return {.tree = {.labels = {"start of loop"}, .operands = {{.is_cut = true}}}, .remedy = Remedy::kOpaqueLane};
}

// The text after avoidance, or nothing if the pattern did not match.
std::string avoided(const Pattern& pattern, const std::string& body, const std::string& declarations = "") {
  Program program = small_kernel(body, declarations);
  return PatternSet({pattern}).avoid(program) ? print(program) : "";
}

TEST(Avoid, CutsTheEdgeInEitherOperandAndForAnyLabel) {
  EXPECT_THAT(avoided(sum_of_product(), "out[0] = sub.u32(in[2], mul.u32(in[0], in[1]))"),
              HasSubstr("sub.u32(in[2], opaque.u32(mul.u32(in[0], in[1])))"));
}

TEST(Avoid, LeavesTheOperationsAloneWhereTheyDoNotMeet) {
  EXPECT_EQ(avoided(sum_of_product(), "out[0] = mul.u32(add.u32(in[0], in[1]), in[2])"), "");
  EXPECT_EQ(avoided(sum_of_product(), "out[0] = add.u32(not.u32(mul.u32(in[0], in[1])), in[2])"), "");
}

TEST(Avoid, SeesThroughVariablesSignChangesAndCalls) {
  EXPECT_THAT(avoided(sum_of_product(), "i32 v\nv = cvt.i32.u32(mul.u32(in[0], in[1]))\nout[0] = f(cvt.u32.i32(v))",
                      "function f(u32 x) -> u32 {\nreturn add.u32(x, 1:u32)\n}"),
              HasSubstr("add.u32(opaque.u32(x), 1:u32)"));
}

TEST(Avoid, TwinsMustBeTheSameValue) {
  EXPECT_THAT(avoided(square(), "u32 v\nv = in[0]\nout[0] = mul.u32(v, in[0])"), HasSubstr("opaque.u32(mul.u32("));
  EXPECT_EQ(avoided(square(), "out[0] = mul.u32(in[0], in[1])"), "");
}

TEST(Avoid, AConstantMayBeSpelledAsAnExpression) {
  const Pattern pattern = {
      .tree = {.labels = {"min.u32"}, .operands = {{.labels = {kConstantLabel}, .is_cut = true}, {}}}};
  EXPECT_THAT(avoided(pattern, "out[0] = min.u32(in[0], not.u32(1:u32))"), HasSubstr("opaque.u32(not.u32(1:u32))"));
  EXPECT_EQ(avoided(pattern, "out[0] = min.u32(in[0], add.u32(in[1], 1:u32))"), "");
}

TEST(Avoid, CutsOnlyOneOfTwoTwins) {
  const Pattern pattern = {.tree = {.labels = {"mul.u32"}, .operands = {{.twin = 1, .is_cut = true}, {.twin = 1}}}};
  EXPECT_THAT(avoided(pattern, "out[0] = mul.u32(in[0], in[0])"), HasSubstr("mul.u32(opaque.u32(in[0]), in[0])"));
}

TEST(Avoid, NeedsItsWholeContext) {
  Pattern pattern = square();
  pattern.context = {"if"};
  EXPECT_EQ(avoided(pattern, "out[0] = mul.u32(in[0], in[0])"), "");
  EXPECT_NE(avoided(pattern, "if (eq.u32(in[1], 0:u32)) {\nout[0] = mul.u32(in[0], in[0])\n}"), "");
}

TEST(Avoid, TreatsConstructs) {
  const std::string loop = "i32 i\nfor (i = 0; i < 3; i += 1) {\nout[0] = f()\n}";
  const std::string function = "function f() -> u32 {\nreturn 1:u32\n}";
  EXPECT_THAT(avoided(loop_start(), loop, function), HasSubstr("i = opaque_lane.i32(0); i < 3"));
  EXPECT_THAT(avoided({{{"loop"}}, {}, Remedy::kNoUnroll}, loop, function), HasSubstr("unroll(1)"));
  EXPECT_THAT(avoided({{{"inlined function"}}, {}, Remedy::kNoInline}, loop, function), HasSubstr("noinline"));
}

TEST(Avoid, KeepsTheMeaningOfGeneratedProgramsAndIsDoneInOnePass) {
  const Pattern any_condition = {.tree = {.labels = {"operand of if"}, .operands = {{.is_cut = true}}}};
  const PatternSet patterns({sum_of_product(), square(), loop_start(), any_condition});
  int touched = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Program original = generate(seed, generation_options()).program;
    Program treated = original;
    if (!patterns.avoid(treated)) continue;
    ++touched;
    EXPECT_EQ(specimen_of(treated).value().expected, specimen_of(original).value().expected);
    EXPECT_FALSE(patterns.avoid(treated));
  }
  EXPECT_GT(touched, 10);
}

TEST(Pattern, ReadsAsAnExpressionAndAWorkaround) {
  EXPECT_EQ(describe_tree(square().tree), "mul(a, a)");
  EXPECT_THAT(describe_workaround(square()), HasSubstr("Hide the result of `mul(a, a)` from the compiler"));
}

TEST(Pattern, IsWellFormedOnlyWithOneCutForAnOpaqueRemedy) {
  EXPECT_TRUE(is_well_formed(loop_start()));
  EXPECT_FALSE(is_well_formed({.tree = {.labels = {"start of loop"}}}));
  EXPECT_FALSE(is_well_formed({.tree = loop_start().tree, .remedy = Remedy::kNoUnroll}));
}

}  // namespace
}  // namespace warpdiff
