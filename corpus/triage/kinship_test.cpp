#include "corpus/triage/kinship.h"

#include <gtest/gtest.h>

#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

Example compiled_to(Labels instructions, Labels culprit = {}, Labels passing = {"G"}) {
  return {.fingerprint = {std::move(instructions)},
          .culprit_instructions = std::move(culprit),
          .passing = std::move(passing)};
}

// Why the two are taken for one bug, or nothing.
std::string reason(const Example& known, const Example& fresh, const std::string& stage = "ptxas") {
  const Failure failure = {{Verdict::kMismatch}, "O3"};
  Catalog catalog;
  catalog.learn({"known", failure, "ptxas", {known}});
  const Finding finding = {.id = "fresh", .failure = failure, .explanation = {stage}, .examples = {fresh}};
  const TriageBackend nothing_cures = {.test = [](std::span<const Specimen> specimens, const std::string&, bool) {
    return std::vector<Outcome>(specimens.size(), {Verdict::kMismatch});
  }};
  return find_kin(finding, *catalog.knowledge(), nothing_cures).value_or(Kin()).reason;
}

TEST(Kinship, SpellingsThatCompileAlikeAreOneBugOfOneStage) {
  const Example minimum = compiled_to({"min.32", "neg.32"});
  EXPECT_EQ(reason(minimum, minimum), "same PTX instructions");
  EXPECT_EQ(reason(minimum, minimum, "optimiser"), "");
  const Labels common = {"add.32", "shr.32"};
  EXPECT_EQ(reason(compiled_to(common), compiled_to(common)), "same PTX instructions");
  EXPECT_EQ(reason(compiled_to(common), compiled_to(common, {}, {"G", "ptxas-O1", "rdc"})), "");
}

TEST(Kinship, SharingSomeInstructionsIsNotEnough) {
  EXPECT_EQ(reason(compiled_to({"selp.f32", "setp"}), compiled_to({"cvt.pack", "selp.f32", "setp"})), "");
  EXPECT_EQ(reason(compiled_to({"add.32", "bra"}), compiled_to({"add.32", "bra"})), "");
}

TEST(Kinship, AValueThatIsWrongUnderAnyConsumerClaimsItsSmallUses) {
  const Example negation = compiled_to({"neg.16", "shr.32"}, {"neg.16"});
  const Example use = compiled_to({"neg.16", "selp.32", "setp"});
  EXPECT_EQ(reason(negation, use), "same instructions at fault");
  EXPECT_EQ(reason(use, negation), "same instructions at fault");
  const Example packed = compiled_to({"add.16x2", "not.32"}, {"add.16x2", "not.32"});
  EXPECT_EQ(reason(packed, compiled_to({"add.16x2", "cvt.pack"})), "same instructions at fault");
  EXPECT_EQ(reason(negation, compiled_to({"neg.16", "a", "b", "c", "d"})), "");
  EXPECT_EQ(reason(compiled_to({"add.16"}, {"add.16"}), compiled_to({"add.16", "min.16"})), "");
}

Example caused_by(const std::string& value, PatternNode tree) {
  return {small_kernel("out[0] = " + value), {Pattern{std::move(tree)}}};
}

TEST(Kinship, ALongerWayToTheSameInstructionsNeedsTheSameRoot) {
  const auto rooted = [](std::vector<std::string> roots, Labels instructions) {
    Example example = caused_by("in[0]", {std::move(roots)});
    example.fingerprint.instructions = std::move(instructions);
    return example;
  };
  const Example known = rooted({"min.i32", "max.i32"}, {"min.32", "neg.32"});
  const Labels longer = {"min.32", "neg.32", "shl.32", "shr.32"};
  EXPECT_EQ(reason(known, rooted({"max.i32"}, longer)), "nearly the same PTX instructions");
  EXPECT_EQ(reason(known, rooted({"shr.i32"}, longer)), "");
}

TEST(Kinship, AnUncommonOperationMustBeOddInTheSameWay) {
  const auto shift = [](const std::string& operands) {
    return caused_by("ptx_shl.u32(" + operands + ")", {{"ptx_shl.u32"}});
  };
  EXPECT_EQ(reason(shift("in[0], 99:u32"), shift("not.u32(in[1]), 99:u32")), "same operation on the same odd operands");
  EXPECT_EQ(reason(shift("in[0], 99:u32"), shift("in[0], 1:u32")), "");
}

TEST(Kinship, ThreeOperationsInARowAreABugWhateverFeedsThem) {
  const auto chain = [](const char* third, const char* fourth) {
    return caused_by("in[0]", {{"add.u32"}, {{{"shr.i32"}, {{{third}, {{{fourth}}}}}}}});
  };
  EXPECT_EQ(reason(chain("neg.i32", "mul.u32"), chain("neg.u32", "xor.u32")), "same chain of three operations");
  EXPECT_EQ(reason(chain("neg.i32", "mul.u32"), chain("not.i32", "mul.u32")), "");
}

TEST(Kinship, AnUncommonOperationThatFeedsTheFaultIsOneBugUnderAnyConsumer) {
  const auto fed = [](const char* consumer, const char* producer, PatternNode operand = {}) {
    return caused_by("in[0]", {{consumer}, {{.labels = {producer}, .operands = {operand, {}}, .is_cut = true}}});
  };
  EXPECT_EQ(reason(fed("sub.u32", "mulhi.u32"), fed("ptx_subc.u32", "mulhi.u32")), "same operation feeds the fault");
  EXPECT_EQ(reason(fed("sub.u32", "mulhi.u32"), fed("sub.u32", "mul24.u32")), "");
  EXPECT_EQ(reason(fed("min.i32", "ptx_add.i32"), fed("shr.i32", "ptx_add.i32")), "");
  EXPECT_EQ(reason(fed("sub.u32", "mulhi.u32"), fed("min.u32", "mulhi.u32", {{"const"}})), "");
}

TEST(Kinship, FormsThatNeedAnUnrelatedOutputAreOneBugIfTheyShareAnOperation) {
  const auto of = [](const char* code, const char* root, const char* operand) {
    return Example{small_kernel(code), {Pattern{{{root}, {{{operand}}}}}}};
  };
  const char* two = "out[0] = in[0]\nout[0] = in[1]";
  EXPECT_EQ(reason(of(two, "floor.f32", "cvt.f32.bool"), of(two, "not.u16", "cvt.u16.bool")),
            "same operations, wrong only beside other code");
  EXPECT_EQ(reason(of(two, "floor.f32", "cvt.f32.bool"), of(two, "not.u16", "cvt.u16.u32")), "");
  EXPECT_EQ(reason(of(two, "floor.f32", "cvt.f32.bool"), of("out[0] = in[0]", "not.u16", "cvt.u16.bool")), "");
}

TEST(Kinship, ACommonConstructMustBeTheRarestOfBoth) {
  const Example known = {.cause = {.construct = "atomic"}};
  const Program program = small_kernel("@atomic_add(d, in[0])", "device u32 d");
  EXPECT_EQ(reason(known, {program, {.construct = "atomic"}}), "same construct");
  EXPECT_EQ(reason(known, {program, {.construct = "device variable"}}), "");
}

TEST(Kinship, ABugInAConstructClaimsWhatNeedsThatConstruct) {
  const Example known = {.cause = {.construct = "lambda"}};
  EXPECT_EQ(reason(known, {small_kernel("lambda {\nout[0] = in[0]\n}")}), "same construct");
  EXPECT_EQ(reason(known, {small_kernel("out[0] = in[0]")}), "");
}

}  // namespace
}  // namespace warpdiff
