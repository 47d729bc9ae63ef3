// GPUs as clusters set them up.
#include <gmock/gmock.h>

#include <future>

#include "runner/testing/campaigns.h"
#include "runner/testing/children_sample.h"
#include "runner/testing/quiet_program.h"
#include "runner/testing/suites.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

class ExclusiveProcess : public testing::Test {
 protected:
  [[nodiscard]] size_t refusals() const { return file_text(scratch_ / "context").size(); }

  ScratchFolder scratch_;
  const std::filesystem::path root_ = scratch_ / "campaign";
  const ScopedVariable mode_{"WARPDIFF_FAKE_EXCLUSIVE", scratch_ / "context"};
};

TEST_F(ExclusiveProcess, ACampaignFindsReducesAndFilesABugWithOneContext) {
  // The second program passes, so the executor of batches lives on while the first is examined.
  const FakeGpu gpu("fault build=optimised kernel=k_p0; fault build=optimised kernel=k marker=.nv.shared.k");
  const FakeNvrtc compiler("");
  const JsonRun run({"fuzz", root_, "--programs=2", "--seed=1", "--profile=arithmetic", "--features=+shared",
                     "--builds=G,O3", "--jobs=2", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  ASSERT_EQ(run["findings"].size(), 1) << run.errors;
  const std::filesystem::path folder = root_ / run["findings"][0].at("folder").get<std::string>();
  EXPECT_LT(5 * file_size(folder / "reduced.wd"), file_size(folder / "original.wd"));
  EXPECT_THAT(file_text(folder / "report.md"), HasSubstr("were run, and showed the bug"));
  EXPECT_EQ(refusals(), 0);
}

TEST_F(ExclusiveProcess, ASuiteRunsThroughReplayAndThroughParallelCtest) {
  SKIP_WITHOUT_CMAKE_AND_NVCC();
  for (const char* id : {"one", "two", "three"}) {
    store_finding(root_, id, Verdict::kMismatch, parse(quiet_program(std::string("mark_") + id), id));
  }
  const FakeGpu gpu("wrong marker=mark_two");
  const std::filesystem::path suite = scratch_ / "suite";
  ASSERT_EQ(run_warpdiff({"mine", root_, "-o", suite}).exit_status, 0);
  remove_all(suite / "expected-failures");
  const JsonRun replayed({"replay", suite, "--jobs=3"});
  EXPECT_EQ(std::ranges::count(replayed.lines, "passed", [](const auto& line) { return line.value("result", ""); }), 2)
      << replayed.output << replayed.errors;
  EXPECT_EQ(refusals(), 0);

  build_suite(suite, scratch_ / "build", "-DREQUIRE_GPU=ON");
  auto way = std::make_optional<Executor>(Gpu{});
  way->run(cubin_of("__global__ void k() {}"), std::array{Launch{}});
  auto tested = std::async(std::launch::async, run_ctest, scratch_ / "build");
  EXPECT_TRUE(comes_true([&] { return refusals() > 0; }));
  way.reset();
  EXPECT_THAT(tested.get().output, HasSubstr("1 tests failed out of 3"));
}

TEST_F(ExclusiveProcess, DoctorShowsTheMode) {
  const FakeGpu gpu("mps");
  EXPECT_THAT(run_warpdiff({"doctor"}).output, HasSubstr("exclusive-process compute mode, MIG off, MPS on"));
  EXPECT_EQ(JsonRun({"doctor"})["gpus"][0].at("compute_mode"), "exclusive-process");
}

TEST(UnderMps, ChildLaunchesAreSwitchedOffWithOneMessageAndTheirTestsSkip) {
  if (!test_toolkit().has_device_runtime()) GTEST_SKIP() << "needs nvJitLink and libcudadevrt.a";
  const ScratchFolder scratch;
  const FakeGpu gpu("no-children");
  const JsonRun run({"fuzz", scratch / "campaign", "--programs=8", "--seed=1", "--builds=G,O3", "--strategy=random"});
  EXPECT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("going on without child launches: this GPU allows no child launches"));
  EXPECT_EQ(run.errors.find("CDP_NOT_SUPPORTED"), run.errors.rfind("CDP_NOT_SUPPORTED"));
  EXPECT_EQ(run_warpdiff({"fuzz", scratch / "campaign", "--programs=0", "--features=+child-launches"}).exit_status, 2);

  store_finding(scratch / "campaign", "with-children", Verdict::kMismatch, children_sample());
  run_warpdiff({"mine", scratch / "campaign", "-o", scratch / "suite", "--verdict=mismatch"});
  const JsonRun replayed({"replay", scratch / "suite"});
  EXPECT_EQ(replayed.exit_status, 0) << replayed.errors;
  EXPECT_EQ(replayed["result"], "skipped");
}

}  // namespace
}  // namespace warpdiff
