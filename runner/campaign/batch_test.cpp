#include "runner/campaign/batch.h"

#include <gmock/gmock.h>

#include "generator/interp/interpret.h"
#include "generator/text/text.h"
#include "runner/testing/machine.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;

std::vector<Subject> subjects_marked(const std::vector<std::string>& marks) {
  std::vector<Subject> subjects;
  subjects.reserve(marks.size());
  for (const std::string& mark : marks) subjects.push_back({{parse(quiet_program(mark), mark)}, mark});
  return subjects;
}

Harness fake_harness() {
  Testbed testbed = {open_toolkit(FakeNvrtc::library()), 90, {&mode_named("G"), &mode_named("O3")}, Gpu{}};
  return Harness(testbed.fresh());
}

TEST(Batch, CheckedByTheReferenceMakesTheDebugBuildOnlyToConfirm) {
  const FakeNvrtc compiler("crash build=G marker=innocent");
  const FakeGpu gpu("wrong build=optimised input=culprit");
  Testbed testbed = fake_harness().testbed();
  testbed.checks_by_reference = true;
  Harness harness(testbed);
  const BatchResult result = test_batch(subjects_marked({"innocent", "culprit"}), "random", harness);
  EXPECT_THAT(result.tally.verdicts, ElementsAre(testing::Pair("agree", 1), testing::Pair("mismatch", 1)));
  ASSERT_EQ(result.hits.size(), 1);
  EXPECT_EQ(result.hits.front().failure.build, "O3");
}

TEST(Batch, CheckedByTheReferenceTellsARefusedProgramFromAnInvalidOne) {
  const FakeNvrtc compiler("reject build=optimised marker=culprit");
  const FakeGpu gpu("");
  Testbed testbed = fake_harness().testbed();
  testbed.checks_by_reference = true;
  Harness harness(testbed);
  EXPECT_THAT(test_batch(subjects_marked({"culprit"}), "random", harness).tally.verdicts,
              ElementsAre(testing::Pair("compiler-error", 1)));
}

struct Misdeed {
  const char* compiler;
  const char* gpu;
  Verdict verdict;
  const char* build;
};

class BatchWith : public testing::TestWithParam<Misdeed> {};

TEST_P(BatchWith, OneBadKernelBlamesItAndTestsTheRest) {
  const Misdeed& misdeed = GetParam();
  const FakeNvrtc compiler(misdeed.compiler);
  const FakeGpu gpu(misdeed.gpu);
  Harness harness = fake_harness();
  const BatchResult result = test_batch(subjects_marked({"before", "culprit", "after"}), "random", harness);
  ASSERT_EQ(result.hits.size(), 1);
  const Hit& hit = result.hits.front();
  EXPECT_EQ(hit.origin, "culprit");
  EXPECT_EQ(hit.failure.build, misdeed.build);
  EXPECT_TRUE(hit.neighbours.programs.empty());
  EXPECT_THAT(result.tally.verdicts,
              ElementsAre(testing::Pair("agree", 2), testing::Pair(name_of(misdeed.verdict), 1)));
  EXPECT_THAT(test_batch(subjects_marked({"later"}), "random", harness).tally.verdicts,
              ElementsAre(testing::Pair("agree", 1)));
}

INSTANTIATE_TEST_SUITE_P(
    Fakes, BatchWith,
    testing::Values(Misdeed{"crash build=optimised marker=culprit", "", Verdict::kCompilerCrash, "O3"},
                    Misdeed{"internal-error build=G marker=culprit", "", Verdict::kCompilerError, "G"},
                    Misdeed{"", "load-failure build=optimised marker=culprit", Verdict::kLoadFailure, "O3"},
                    Misdeed{"", "fault build=optimised input=culprit", Verdict::kFault, "O3"},
                    Misdeed{"", "hang build=optimised input=culprit", Verdict::kHang, "O3"},
                    Misdeed{"", "wrong build=G input=culprit", Verdict::kMismatch, "G"}),
    [](const auto& info) {
      std::string name(name_of(info.param.verdict));
      std::ranges::replace(name, '-', '_');
      return name;
    });

TEST(Batch, TracesAStuckCompilerToItsKernel) {
  const FakeNvrtc compiler("hang marker=culprit");
  Harness harness({.toolkit = open_toolkit(FakeNvrtc::library()),
                   .arch = 90,
                   .builds = {&mode_named("O3")},
                   .compile_timeout = std::chrono::seconds(2)});
  const BatchResult result = test_batch(subjects_marked({"culprit", "after"}), "random", harness);
  ASSERT_EQ(result.hits.size(), 1);
  EXPECT_EQ(result.hits.front().origin, "culprit");
  EXPECT_THAT(result.tally.verdicts, ElementsAre(testing::Pair("compiled", 1), testing::Pair("compiler-timeout", 1)));
}

TEST(Batch, KeepsTheNeighboursThatAFailureOfTheModuleNeeds) {
  const FakeNvrtc compiler("internal-error build=optimised marker=first marker=last");
  const FakeGpu gpu;
  Harness harness = fake_harness();
  const std::vector<Subject> subjects = subjects_marked({"first", "second", "third", "last"});
  const BatchResult result = test_batch(subjects, "random", harness);
  ASSERT_EQ(result.hits.size(), 1);
  const Hit& hit = result.hits.front();
  EXPECT_EQ(hit.origin, "first");
  EXPECT_EQ(hit.failure.outcome.verdict, Verdict::kCompilerError);
  EXPECT_TRUE(hit.neighbours.programs == std::vector{subjects.back().generated.program});
}

TEST(Batch, KeepsTheNeighbourBesideWhichAKernelGoesWrong) {
  const FakeNvrtc compiler("");
  const FakeGpu gpu("wrong build=optimised input=victim marker=bully");
  Harness harness = fake_harness();
  const std::vector<Subject> subjects = subjects_marked({"before", "bully", "victim", "after"});
  const BatchResult result = test_batch(subjects, "random", harness);
  ASSERT_EQ(result.hits.size(), 1);
  const Hit& hit = result.hits.front();
  EXPECT_EQ(hit.origin, "victim");
  EXPECT_TRUE(hit.neighbours.programs == std::vector{subjects[1].generated.program});
  EXPECT_EQ(hit.neighbours.position, 1);
}

TEST(Batch, NoticesBuildsThatAreWrongAlikeInASampledProgram) {
  const FakeNvrtc compiler("");
  const FakeGpu gpu("wrong");
  Harness harness = fake_harness();
  std::vector<Subject> subjects = subjects_marked({"unsampled", "sampled"});
  subjects.back().is_sampled = true;
  const BatchResult result = test_batch(subjects, "random", harness);
  ASSERT_EQ(result.hits.size(), 1);
  EXPECT_EQ(result.hits.front().origin, "sampled");
}

TEST(Batch, IsGivenUpOnlyIfItShouldStopWhileAFailureIsTraced) {
  const FakeNvrtc compiler("crash marker=culprit");
  const FakeGpu gpu("");
  Harness harness = fake_harness();
  const auto test = [&](const std::string& mark) {
    return test_batch(subjects_marked({"innocent", mark}), "random", harness, {}, {}, [] { return true; });
  };
  EXPECT_EQ(test("bystander").tally.programs.at("random"), 2);
  EXPECT_THROW(test("culprit"), OutOfTime);
}

TEST(Batch, CountsThePtxOfEveryBuild) {
  const FakeNvrtc compiler("");
  const FakeGpu gpu("");
  Harness harness = fake_harness();
  const auto instructions_in = [&](const std::vector<const BuildMode*>& builds) {
    return test_batch(subjects_marked({"one"}), "random", harness, {}, builds).tally.ptx_instructions.at("random");
  };
  const uint64_t optimised = instructions_in({&mode_named("O3")});
  EXPECT_GT(optimised, 0);
  EXPECT_EQ(instructions_in({}), optimised + instructions_in({&mode_named("G")}));
}

TEST(Quarantine, TakesTriageAfterAFaultUntilItsNextPieceOfWork) {
  const FakeNvrtc compiler("");
  const FakeGpu gpu("fault input=culprit");
  Testbed testbed = fake_harness().testbed();
  testbed.cards = std::make_shared<Cards>(std::array{Gpu{}}, [](const std::string&) {});
  testbed.move_to(testbed.cards->card_of({}));
  Harness harness(testbed);
  const auto executor_after = [&](const std::string& mark) {
    harness.observe(parse(quiet_program(mark), mark), {}, mode_named("O3"));
    return harness.testbed().executor;
  };
  EXPECT_EQ(executor_after("innocent"), testbed.executor);
  EXPECT_NE(executor_after("culprit"), testbed.executor);
  harness.move_to_next_gpu();
  EXPECT_EQ(executor_after("innocent"), testbed.executor);
}

TEST(Tracing, PastItsTimeSkipsThePartsThatFailAsAnEarlierProgramDid) {
  const FakeNvrtc compiler("crash marker=culprit");
  const FakeGpu gpu("");
  Harness harness = fake_harness();
  const std::vector<Subject> subjects = subjects_marked({"culprit", "innocent", "culprit", "bystander"});
  std::vector<const Program*> programs;
  for (const Subject& subject : subjects) programs.push_back(&subject.generated.program);
  const auto verdicts = [&](double seconds) {
    std::vector<Verdict> all;
    for (const Observation& seen : harness.observe(programs, mode_named("O3"), {.tracing_seconds = seconds}))
      all.push_back(seen.outcome.verdict);
    return all;
  };
  using enum Verdict;
  EXPECT_THAT(verdicts(0), ElementsAre(kCompilerCrash, kAgree, kInvalid, kInvalid));
  EXPECT_THAT(verdicts(600), ElementsAre(kCompilerCrash, kAgree, kCompilerCrash, kAgree));
}

TEST(Batch, ChecksEveryProgramWhoseAnswerIsKnown) {
  const FakeNvrtc compiler("");
  const FakeGpu gpu("wrong");
  Harness harness = fake_harness();
  std::vector<Subject> subjects = subjects_marked({"unknown", "known"});
  subjects.back().expected = digest_of(interpret(subjects.back().generated.program).outputs);
  const BatchResult result = test_batch(subjects, "guided", harness);
  ASSERT_EQ(result.hits.size(), 1);
  EXPECT_EQ(result.hits.front().origin, "known");
}

}  // namespace
}  // namespace warpdiff
