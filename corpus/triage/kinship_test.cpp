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
  return find_kin(finding, *catalog.knowledge(), {}).value_or(Kin()).reason;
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
  EXPECT_EQ(reason(negation, compiled_to({"neg.16", "a", "b", "c", "d"})), "");
  EXPECT_EQ(reason(compiled_to({"add.16"}, {"add.16"}), compiled_to({"add.16", "min.16"})), "");
}

TEST(Kinship, ABugInAConstructClaimsWhatNeedsThatConstruct) {
  const Example known = {.cause = {.construct = "lambda"}};
  EXPECT_EQ(reason(known, {small_kernel("lambda {\nout[0] = in[0]\n}")}), "same construct");
  EXPECT_EQ(reason(known, {small_kernel("out[0] = in[0]")}), "");
}

}  // namespace
}  // namespace warpdiff
