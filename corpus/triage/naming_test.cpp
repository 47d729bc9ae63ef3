#include "corpus/triage/naming.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

Program negation_of(const std::string& two_inputs) {
  return parse("warpdiff 1\nlaunch threads(2)\nrow const i32 in[1] = {" + two_inputs +
                   "}\nrow i32 out[1]\nkernel {\nout[0] = ptx_neg.i32(in[0])\n}",
               "test");
}

bool is_titled_ambiguous(const Case& shown) {
  return title_of(shown, "ptxas", shown.failure.outcome, {}).starts_with("[ambiguous] ");
}

TEST(Title, IsAmbiguousIfAnyThreadLeavesWhatTheManualFixes) {
  const Failure mismatch = {{Verdict::kMismatch}, "O3"};
  EXPECT_FALSE(is_titled_ambiguous({negation_of("1, -2147483647"), mismatch}));
  EXPECT_TRUE(is_titled_ambiguous({negation_of("1, -2147483648"), mismatch}));
}

TEST(Title, FollowsTheWitness) {
  EXPECT_FALSE(is_titled_ambiguous({.program = negation_of("1, -2147483648"),
                                    .failure = {{Verdict::kMismatch}, "O3"},
                                    .witness = negation_of("1, 1")}));
}

TEST(Title, OfACrashDoesNotDependOnValues) {
  EXPECT_FALSE(is_titled_ambiguous({negation_of("1, -2147483648"), {{Verdict::kCompilerCrash, "SIGSEGV"}, "O3"}}));
}

}  // namespace
}  // namespace warpdiff
