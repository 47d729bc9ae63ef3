#include "corpus/triage/naming.h"

#include <gmock/gmock.h>

#include "corpus/store/stored_record.h"
#include "corpus/testing/small_kernel.h"
#include "corpus/triage/subject.h"

namespace warpdiff {
namespace {

using testing::Contains;
using testing::Not;

constexpr const char* kNestedLoops = R"(i32 i
i32 j
for (i = 0; i < 8; i += 1) {
  for (j = cvt.i32.u32(and.u32(in[0], 3:u32)); j > 0; j -= 1) {
    out[0] = in[1]
  }
})";

Dossier finding_in(const std::string& body, Failure failure = {{Verdict::kMismatch}, "O3"}) {
  return {{.failure = std::move(failure), .explanation = {"optimiser"}}, {}, small_kernel(body)};
}

TEST(Title, SpeaksCpp) {
  EXPECT_EQ(title_of(finding_in(kNestedLoops)), "optimiser: wrong result for a & 3 on unsigned in nested loops");
  EXPECT_EQ(title_of(finding_in("out[0] = neg.u32(in[0])", {{Verdict::kCompilerCrash, "SIGSEGV at x+0x1"}, "raw-ptx"})),
            "optimiser: crash (SIGSEGV) for -a on unsigned (raw-ptx)");
}

TEST(Title, GivesUpDetailBeforeItGetsTooLong) {
  std::string sum = "in[0]";
  for (int term = 0; term < 9; ++term) sum = "mulhi.u32(" + sum + ", in[1])";
  EXPECT_EQ(title_of(finding_in("out[0] = " + sum), "a symptom"),
            "optimiser: wrong result for __umulhi(__umulhi(__umulhi(a, b), b), b); a symptom");
  const std::string message = "Error: (codegen): \"" + std::string(45, 'x') + "ääääääääää\"";
  EXPECT_EQ(title_of(finding_in("out[0] = in[0]", {{Verdict::kCompilerError, message}, "O3"})),
            "optimiser: error \"" + std::string(45, 'x') + "äääääää...");
}

TEST(Title, SaysIfTheManualIsAmbiguous) {
  Dossier finding = finding_in("out[0] = in[0]");
  finding.is_ambiguous = true;
  EXPECT_EQ(title_of(finding), "[ambiguous] optimiser: wrong result");
}

TEST(Title, AndWorkaroundOfEveryCataloguedBugFitALine) {
  for (const Announcement& finding : catalogue().announcements()) {
    EXPECT_LE(finding.title.size(), kLongestTitle) << finding.title;
    // Without a pattern, an old finding keeps the words that it has.
    const std::string workaround = catalogue().cases().at(finding.case_id)->cause.pattern ? finding.workaround : "";
    EXPECT_LE(workaround.size(), kLongestTitle) << workaround;
    EXPECT_THAT(finding.title + workaround, Not(testing::ContainsRegex("ptx_|\\bconst\\b|[ .][iu](8|64)[ (]")))
        << finding.id;
  }
}

TEST(CreditedFeatures, AreNotThoseThatReductionLeftBehind) {
  Program program = small_kernel("out[0] = in[0]", "shared f64 unused[2]");
  program.shape = {1, {1, 1, 1}};
  EXPECT_THAT(credited_features(program), testing::ElementsAre("core"));
  program.shape = {1, {2, 2, 1}};
  EXPECT_THAT(credited_features(program), Contains("block-shapes"));
}

}  // namespace
}  // namespace warpdiff
