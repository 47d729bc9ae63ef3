#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/store/campaign_folder.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/launch/contents.h"
#include "generator/text/text.h"
#include "runner/device/cards.h"
#include "runner/fakes/answers.h"
#include "runner/harness/triage_backend.h"
#include "runner/testing/campaigns.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::SizeIs;
using Words = std::vector<std::string>;

constexpr const char* kProfile = "arithmetic";

// What a working GPU makes of the programs of the first seeds.
std::string answers_to_seeds(uint64_t count) {
  std::vector<fakes::Answer> answers;
  for (uint64_t seed = 1; seed <= count; ++seed) {
    const Program program = generate(seed, generation_options(kProfile, "", {90, test_toolkit().version})).program;
    const Outputs outputs = interpret(program).outputs;
    auto output = outputs.begin();
    fakes::Answer& answer = answers.emplace_back();
    for (const Argument& argument : launch_of(program).arguments) {
      answer.before.push_back(argument.contents);
      answer.after.push_back(argument.kind == Argument::Kind::kOutput ? *output++ : Bytes());
    }
  }
  Bytes bytes(wire_size(answers));
  WireWriter(bytes.data()).write(answers);
  return {bytes.begin(), bytes.end()};
}

class ManyGpus : public testing::Test {
 protected:
  [[nodiscard]] JsonRun run_on(const std::string& script, Words arguments) const {
    const FakeGpu gpus(script);
    const FakeNvrtc compiler("");
    arguments.insert(arguments.end(), {"--toolkit", FakeNvrtc::library(), "--jobs=1"});
    return JsonRun(std::move(arguments));
  }

  // A job starts on the second GPU, and takes the next for each batch of 48 programs or each hit.
  JsonRun fuzz_on(const std::string& script, uint64_t programs, Words more = {}) {
    const ScopedVariable answers("WARPDIFF_FAKE_ANSWERS", scratch_.write("answers", answers_to_seeds(programs)));
    more.insert(more.begin(),
                {"fuzz", root_, "--seed=1", "--profile", kProfile, "--programs", std::to_string(programs)});
    return run_on(script, more);
  }

  [[nodiscard]] CampaignFolder folder() const {
    return CampaignFolder::open(root_, [](const std::string& warning) { ADD_FAILURE() << warning; });
  }

  ScratchFolder scratch_;
  const std::filesystem::path root_ = scratch_ / "campaign";
  const ScopedVariable archs_{"WARPDIFF_FAKE_ARCHS", "90,90,90,90"};
  const ScopedVariable visible_{"CUDA_VISIBLE_DEVICES", "0,1,2,3"};
};

// GPU 2 dies in its first kernel, after which the driver gives its number to GPU 3, which corrupts optimised kernels.
TEST_F(ManyGpus, OneThatCorruptsAndOneThatVanishesAreNamedAndNoCompilerIsBlamed) {
  const std::string script = fmt::format("wrong gpu=3 build=optimised; lost gpu=2 once={0}; absent gpu=2 exists={0}",
                                         (scratch_ / "gone").string());
  const JsonRun run = fuzz_on(script, 3);
  EXPECT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_THAT(run["findings"], IsEmpty());
  EXPECT_EQ(run["verdicts"], (nlohmann::json{{"flaky", 3}}));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("GPU 2 (Fake GPU, GPU-f2f2f2f2) is lost"), HasSubstr("flaky: GPU 3 (")));
  EXPECT_THAT(folder().tally().health,
              AllOf(Contains(Key("GPU 2 (Fake GPU, GPU-f2f2f2f2) lost")),
                    Contains(std::pair("flaky results on GPU 3 (Fake GPU, GPU-f3f3f3f3)", 3))));
}

TEST_F(ManyGpus, TheSameWrongAnswerOnAllIsNotPutDownToHardware) {
  const JsonRun run = fuzz_on("wrong build=optimised", 1);
  EXPECT_EQ(run["verdicts"], (nlohmann::json{{"mismatch", 1}}));
  EXPECT_THAT(run.errors + run["examinations"].dump(), Not(HasSubstr("flaky")));
}

// Were the bad card believed, a reduction would take the plain program for a smaller form of the bug.
TEST_F(ManyGpus, ABadCardDoesNotMisleadTheReductionOfARealBug) {
  const FakeGpu fake("wrong marker=rare_mark; wrong gpu=0");
  Testbed testbed = {test_toolkit(), 90, {&mode_named("O3")}};
  const std::vector<Gpu> gpus = survey_gpus().gpus;
  testbed.cards = std::make_shared<Cards>(gpus, [](const std::string&) {});
  testbed.move_to(testbed.cards->card_of(gpus.front()));
  Harness harness(testbed);
  std::vector<Specimen> candidates;
  for (const char* mark : {"rare_mark", "plain"})
    candidates.push_back(specimen_of(parse(quiet_program(mark), mark)).value());
  const Neighbours none;
  const TriageBackend backend = backend_on(harness, none, [] { return false; });
  const Failure failure = {{Verdict::kMismatch}, "O3"};
  for (size_t turn = 0; turn < gpus.size(); ++turn, harness.move_to_next_gpu()) {
    EXPECT_EQ(backend.retest(candidates[0], failure).verdict, Verdict::kMismatch) << turn;
    EXPECT_EQ(backend.retest(candidates[1], failure).verdict, Verdict::kAgree) << turn;
  }
}

TEST_F(ManyGpus, ReplayNamesTheOneCardThatIsWrong) {
  const Words files = {scratch_.write("quiet.wd", quiet_program()),
                       scratch_.write("k.cu", "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {}")};
  for (const std::string& file : files) {
    const JsonRun run = run_on("wrong build=optimised gpu=0", {"replay", file});
    EXPECT_EQ(run["verdict"], "flaky");
    EXPECT_THAT(run["title"].get<std::string>(), HasSubstr("GPU 0 (Fake GPU, GPU-f0f0f0f0)"));
    EXPECT_EQ(run_on("wrong build=optimised", {"replay", file})["verdict"], "mismatch");
  }
}

TEST_F(ManyGpus, OnlyVisibleOnesAreUsed) {
  const ScopedVariable visible("CUDA_VISIBLE_DEVICES", "3,0");
  const JsonRun run = fuzz_on("lost gpu=1; lost gpu=2", 2);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("(2 GPUs)"), Not(HasSubstr("lost"))));
  EXPECT_EQ(run["verdicts"], (nlohmann::json{{"agree", 2}}));
}

// The fake driver refuses code of another architecture.
TEST_F(ManyGpus, EachArchitectureGetsItsOwnBuildsAndTakesOverFromALostOne) {
  const ScopedVariable archs("WARPDIFF_FAKE_ARCHS", "90,80,61");
  const ScopedVariable visible("CUDA_VISIBLE_DEVICES", "0,1,2");
  const JsonRun run = run_on("lost gpu=0", {"fuzz", root_, "--profile", kProfile, "--seed=2", "--programs=1"});
  EXPECT_THAT(run.errors, AllOf(HasSubstr("no GPU of sm_90 is left"), HasSubstr("no build for sm_61")));
  std::map<int, uint64_t> programs;
  for (const RunRecord& part : folder().runs()) programs[part.setting.arch.number] = total(part.tally.programs);
  EXPECT_THAT(programs, ElementsAre(std::pair(80, 1), std::pair(90, 0)));
}

TEST_F(ManyGpus, LosingTheLastEndsTheRunAndItsSeedsAreNotWasted) {
  const JsonRun lost = fuzz_on("lost", 1);
  EXPECT_EQ(lost.exit_status, 3);
  EXPECT_THAT(lost.errors, HasSubstr("no GPU is left"));
  const JsonRun next = fuzz_on("", 1);
  EXPECT_THAT(next.errors, HasSubstr("from seed 1\n"));
  EXPECT_EQ(next["verdicts"], (nlohmann::json{{"agree", 1}}));
}

TEST(Cards, OneThatKeepsLyingIsRetiredButNeverAllAlikeOrTheLast) {
  const std::vector<Gpu> gpus = {{0, "A"}, {1, "B"}};
  Words news;
  Cards cards(gpus, [&](const std::string& line) { news.push_back(line); });
  for (int program = 0; program < 40; ++program) cards.note_flaky(gpus[program % 2]);
  EXPECT_EQ(cards.after(gpus[0]).gpu.index, 1);
  for (int program = 0; program < 100; ++program) cards.note_flaky(gpus[1]);
  EXPECT_EQ(cards.after(gpus[0]).gpu.index, 0);
  cards.note_loss(gpus[0], "gone");
  EXPECT_EQ(cards.after(gpus[1]).gpu.index, 0);
  EXPECT_THAT(news, AllOf(SizeIs(3), Contains(HasSubstr("is retired"))));
}

}  // namespace
}  // namespace warpdiff
