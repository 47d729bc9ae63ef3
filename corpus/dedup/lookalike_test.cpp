#include "corpus/dedup/lookalike.h"

#include <gmock/gmock.h>

#include "corpus/store/stored_record.h"

namespace warpdiff {
namespace {

std::vector<std::string> ids_like(const FileSymptoms& symptoms) {
  std::vector<std::string> ids;
  for (const Lookalike& one : lookalikes_of(symptoms, catalogued_bugs()))
    ids.push_back(one.bug->first().id + (one.is_doubtful ? "?" : ""));
  return ids;
}

TEST(Lookalikes, WrongCodeNeedsTheSameInstructionFromLikeCodeInAToolkitThatHasTheBug) {
  const Twin twin = {.sass = {.removed = {"VIMNMX3 1 rrr"}}};
  const FileSymptoms symptoms = {
      "13.0", {Verdict::kMismatch}, {.stage = "ptxas", .ptx = {"add.32", "min.32", "neg.32"}, .twins = {twin}}};
  EXPECT_THAT(ids_like(symptoms), testing::ElementsAre("mismatch-02bd5c16"));
  const std::vector<std::function<void(FileSymptoms&)>> changes = {
      [](FileSymptoms& other) { other.toolkit = "13.4"; },
      [](FileSymptoms& other) { other.evidence.stage = "optimiser"; },
      [](FileSymptoms& other) { other.evidence.ptx.erase("neg.32"); },
      [](FileSymptoms& other) { other.evidence.twins = {{}}; },
      [](FileSymptoms& other) { other.evidence.twins.clear(); }};
  for (const auto& change : changes) {
    FileSymptoms other = symptoms;
    change(other);
    EXPECT_THAT(ids_like(other), testing::Not(testing::Contains("mismatch-02bd5c16"))) << &change - changes.data();
  }
}

TEST(Lookalikes, EverydayInstructionsCountOnlyWithTheFunctionThatWasCalled) {
  FileSymptoms symptoms = {
      "13.0", {Verdict::kMismatch}, {.stage = "optimiser", .ptx = {"mul.lo.32", "shl.32", "shr.32"}, .twins = {{}}}};
  EXPECT_THAT(ids_like(symptoms), testing::IsEmpty());
  symptoms.words = {"__mul24"};
  EXPECT_THAT(ids_like(symptoms), testing::ElementsAre("mismatch-ff357e0e"));
}

TEST(Lookalikes, ACrashSiteCountsOnlyInItsOwnToolkit) {
  const Outcome crash = {Verdict::kCompilerCrash, "SIGSEGV at libnvrtc+0xb33e54"};
  EXPECT_THAT(ids_like({"13.0", crash}), testing::ElementsAre("compiler-crash-59949f0c"));
  EXPECT_THAT(ids_like({"12.9", crash}), testing::IsEmpty());
}

}  // namespace
}  // namespace warpdiff
