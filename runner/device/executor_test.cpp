#include "runner/device/executor.h"

#include <gmock/gmock.h>

#include <thread>

#include "runner/machine_error.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Kind = Argument::Kind;

constexpr const char* kSource = R"(
__constant__ unsigned table[4];
extern "C" __global__ void good(const unsigned* in, unsigned value, unsigned* out) {}
extern "C" __global__ void bad(const unsigned* in, unsigned value, unsigned* out) {})";

const Bytes& optimised() {
  static const Bytes cubin = cubin_of(kSource);
  return cubin;
}

Launch launch_of(std::string kernel, uint8_t input = 1, size_t output_size = 13) {
  return {
      .kernel = std::move(kernel),
      .arguments = {{Kind::kInput, 4, {input, 0, 0, 0}}, {Kind::kValue, 4, {2, 0, 0, 0}}, {Kind::kOutput, output_size}},
      .symbols = {{"table", {3, 0, 0, 0}}}};
}

std::vector<RunResult> run_bad_between_good(const std::string& script, RunOptions options = {.timeout = 60s}) {
  const FakeGpu fake(script);
  return Executor(0).run(optimised(), std::vector{launch_of("good"), launch_of("bad"), launch_of("good")}, options);
}

TEST(GpuSurvey, ListsGpusOrSaysWhyThereAreNone) {
  const FakeGpu working;
  const GpuSurvey survey = survey_gpus();
  EXPECT_THAT(survey.gpus,
              ElementsAre(testing::FieldsAre(0, "Fake GPU", 90, testing::SizeIs(32), ComputeMode::kDefault, false)));
  EXPECT_EQ(survey.cuda_version, 1300);
  const FakeGpu empty("no-device");
  EXPECT_THAT(survey_gpus().why_none, HasSubstr("CUDA_ERROR_NO_DEVICE"));
}

TEST(Executor, DeliversInputsValuesAndSymbols) {
  const FakeGpu fake("echo kernel=good");
  Executor executor(0);
  const std::vector launches = {launch_of("good"), launch_of("bad"), launch_of("good", 9, size_t{20} << 20)};
  const std::vector<RunResult> full = executor.run(optimised(), launches, {.want_outputs = true, .timeout = 60s});
  EXPECT_EQ(full[0].outputs, (Outputs{{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 0}}));
  EXPECT_EQ(full[1].outputs, Outputs{Bytes(13)}) << "left over from the launch before";
  EXPECT_EQ(full[2].outputs.at(0).at(0), 9);

  const std::vector<RunResult> brief = executor.run(optimised(), launches, {.timeout = 60s});
  for (size_t index = 0; index < launches.size(); ++index) {
    EXPECT_TRUE(brief[index].outputs.empty());
    EXPECT_EQ(brief[index].digest, digest_of(full[index].outputs));
  }
}

TEST(Executor, ShowsAWrongBuildInItsDigest) {
  const FakeGpu fake("wrong build=optimised kernel=bad");
  Executor executor(0);
  const std::vector launches = {launch_of("good"), launch_of("bad")};
  const std::vector<RunResult> debug = executor.run(cubin_of(kSource, "G"), launches);
  const std::vector<RunResult> fast = executor.run(optimised(), launches);
  EXPECT_EQ(debug[0].digest, fast[0].digest);
  EXPECT_NE(debug[1].digest, fast[1].digest);
}

TEST(Executor, BlamesOneLaunchAndRunsTheRest) {
  const std::vector<std::tuple<std::string, RunResult::Status, std::string>> cases = {
      {"fault", RunResult::kFaulted, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {"overrun", RunResult::kFaulted, "write after argument 2"},
      {"underrun", RunResult::kFaulted, "write before argument 2"},
      {"load-failure", RunResult::kLoadFailed, "CUDA_ERROR_INVALID_IMAGE"},
      {"hang", RunResult::kHung, "timeout"}};
  for (const auto& [action, status, error] : cases) {
    SCOPED_TRACE(action);
    const std::vector<RunResult> results = run_bad_between_good(action + " kernel=bad", {});
    EXPECT_EQ(results[0].status, RunResult::kRan);
    EXPECT_EQ(results[1].status, status);
    EXPECT_EQ(results[1].error, error);
    EXPECT_EQ(results[2].status, RunResult::kRan);
  }
}

TEST(Executor, FailsEveryLaunchOfAModuleThatDoesNotLoad) {
  for (const char* action : {"load-failure", "load-crash"}) {
    for (const RunResult& result : run_bad_between_good(action)) EXPECT_EQ(result.status, RunResult::kLoadFailed);
  }
}

TEST(Executor, RefusesLaunchesThatDoNotFit) {
  std::vector<Launch> launches(7, launch_of("good"));
  launches[0].kernel = "missing";
  launches[1].block = {64, 64, 1};
  launches[2].arguments.pop_back();
  launches[3].arguments.push_back({Kind::kOutput, 4});
  launches[4].arguments[1].size = 8;
  launches[5].symbols[0].symbol = "missing";
  launches[6].arguments[0].size = 1;
  launches.push_back(launch_of("good"));
  const FakeGpu fake;
  std::vector<RunResult> results = Executor(0).run(optimised(), launches);
  EXPECT_EQ(results.back().status, RunResult::kRan);
  results.pop_back();
  for (const RunResult& result : results) EXPECT_EQ(result.status, RunResult::kRefused) << result.error;
}

TEST(Executor, NeverMakesAVerdictOfTheMachinesTrouble) {
  for (const char* script : {"out-of-memory", "lost kernel=bad", "killed kernel=bad", "no-device"}) {
    EXPECT_THAT([&] { run_bad_between_good(script); }, ThrowsMessage<MachineError>(HasSubstr("GPU 0: "))) << script;
  }
  const ScratchFolder folder;
  const auto results = run_bad_between_good("killed kernel=bad once=" + (folder / "done").string());
  EXPECT_TRUE(exists(folder / "done"));
  for (const RunResult& result : results) EXPECT_EQ(result.status, RunResult::kRan);
}

TEST(Executor, GivesEachThreadItsOwnResults) {
  const FakeGpu fake("echo; fault kernel=bad");
  Executor executor(0);
  const auto work = [&](uint8_t thread) {
    for (int round = 0; round < 20; ++round) {
      const std::vector launches = {launch_of(round == thread ? "bad" : "good"), launch_of("good", thread)};
      const auto results = executor.run(optimised(), launches, {.want_outputs = true, .timeout = 60s});
      EXPECT_EQ(results[0].status, round == thread ? RunResult::kFaulted : RunResult::kRan);
      EXPECT_EQ(results[1].outputs.at(0).at(0), thread);
    }
  };
  std::array<std::jthread, 8> threads;
  for (size_t thread = 0; thread < threads.size(); ++thread) threads[thread] = std::jthread(work, thread);
}

}  // namespace
}  // namespace warpdiff
