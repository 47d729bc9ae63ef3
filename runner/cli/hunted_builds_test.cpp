// From a failure in each hunted build to its finding, its reproducer and its test.
#include <gmock/gmock.h>

#include "reports/summary.h"
#include "runner/campaign/campaign.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/test_run.h"
#include "runner/testing/command.h"
#include "runner/testing/suites.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Faults, because the fake GPU gets nearly every candidate of a reduction wrong. ptxas notes its options in the cubin,
// and only the hunted builds leave its level at the default.
constexpr const char* kFaultFromGivenPtx = R"(fault build=optimised "lacks=-O ")";
constexpr const char* kFaultUnlessO3 = R"(fault build=optimised "lacks=-O 3")";

class HuntedBuilds : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS_NVRTC_13_0();
    SKIP_WITHOUT_CMAKE_AND_NVCC();
  }

  // Reduces a program into the campaign, and gives its report.
  JsonRun reduce(const std::string& build, const fs::path& toolkit = test_toolkit().root) {
    scratch_.write("in/program.wd", "warpdiff 1\nbuffer u32 out[1]\nkernel {\n  out[0] = 0:u32\n}\n");
    const JsonRun run(
        {"reduce", scratch_ / "in", "-o", campaign_, "--builds", "G," + build, "--jobs=1", "--toolkit", toolkit});
    EXPECT_EQ(run.exit_status, 1) << run.errors;
    return JsonRun({"report", campaign_});
  }
  fs::path folder_of(const nlohmann::json& bug) { return campaign_ / bug.at("folder").get<std::string>(); }
  std::string report_of(const nlohmann::json& bug) { return file_text(folder_of(bug) / "report.md"); }

  // What the mined test does under replay and under CTest, which must agree.
  std::string suite_result() {
    if (!exists(suite_)) {
      EXPECT_EQ(JsonRun({"mine", campaign_, "-o", suite_, "--verdict=fault,compiler-error"})["bug_tests"], 1);
      build_suite(suite_, scratch_ / "build", "-DCMAKE_CUDA_ARCHITECTURES=90");
    }
    const std::string result = JsonRun({"replay", suite_})["result"];
    const ProgramResult ctest = run_ctest(scratch_ / "build");
    EXPECT_EQ(ctest.succeeded(), result == "now fixed") << ctest.output;
    EXPECT_THAT(ctest.output, Not(HasSubstr("Skipped")));
    return result;
  }

  void expect_its_test_to_follow(const std::string& script) {
    {
      const FakeGpu broken(script);
      EXPECT_EQ(suite_result(), "known failure");
    }
    const FakeGpu mended;
    EXPECT_EQ(suite_result(), "now fixed");
  }

  ScratchFolder scratch_;
  const fs::path campaign_ = scratch_ / "campaign";
  const fs::path suite_ = scratch_ / "suite";
};

TEST_F(HuntedBuilds, RawPtxGivesAPtxFileThatShowsTheBugAndSaysThatCudaDoesNot) {
  const FakeGpu gpu(kFaultFromGivenPtx);
  const nlohmann::json bug = reduce("raw-ptx")["findings"].at(0);
  EXPECT_EQ(bug.at("stage"), "ptxas");
  EXPECT_EQ(bug.at("build"), "raw-ptx");
  EXPECT_EQ(bug.at("in_plain_cuda"), false);
  EXPECT_EQ(bug.at("shown_by"), "kernel.ptx");
  EXPECT_THAT(file_text(folder_of(bug) / "kernel.ptx"), AllOf(HasSubstr(".target sm_90"), HasSubstr(".entry k(")));
  EXPECT_THAT(report_of(bug), AllOf(HasSubstr("| Plain CUDA for sm_90 | does not show it |"),
                                    HasSubstr("ptxas -arch=sm_90 --fmad=false kernel.ptx")));
  EXPECT_EQ(JsonRun({"replay", folder_of(bug)})["standing"], "present");
  expect_its_test_to_follow(kFaultFromGivenPtx);
}

TEST_F(HuntedBuilds, ABugThatPlainCudaShowsTooIsFiledOnceUnderO3) {
  const FakeGpu gpu(R"(fault build=optimised "lacks=-O 0")");
  const JsonRun report = reduce("raw-ptx");
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_EQ(report["findings"][0].at("build"), "O3");
  EXPECT_EQ(report["findings"][0].at("in_plain_cuda"), true);
  EXPECT_THAT(file_text(folder_of(report["findings"][0]) / "record.json"), HasSubstr("fails in plain CUDA too"));
}

TEST_F(HuntedBuilds, AnErrorIsNotJoinedToAnotherThatGHasOnTheSameProgram) {
  const FakeNvrtc compiler("internal-error marker=holder; bare-error build=G");
  scratch_.write("in/empty.wd", "warpdiff 1\nkernel {\n}\n");
  run_warpdiff({"reduce", scratch_ / "in", "-o", campaign_, "--compile-only", "--builds=raw-ptx", "--toolkit",
                FakeNvrtc::library()});
  const nlohmann::json bug = JsonRun({"report", campaign_})["findings"].at(0);
  EXPECT_EQ(bug.at("build"), "raw-ptx");
  EXPECT_EQ(bug.at("stage"), "ptxas");
  EXPECT_THAT(file_text(folder_of(bug) / "kernel.ptx"), HasSubstr(".entry k("));
}

TEST_F(HuntedBuilds, RawPtxThatIsWrongAtEveryLevelAccusesNoPtxas) {
  const FakeGpu gpu(kFaultUnlessO3);
  const JsonRun report = reduce("raw-ptx");
  EXPECT_TRUE(report["findings"].empty());
  EXPECT_EQ(report["not_for_filing"].at(0).at("stage"), "unoptimised PTX, before ptxas");
}

TEST_F(HuntedBuilds, NextNvvmCountsAFaultAtEveryLevel) {
  const FakeGpu gpu(kFaultUnlessO3);
  const nlohmann::json bug = reduce("next-nvvm")["findings"].at(0);
  EXPECT_EQ(bug.at("stage"), "optimiser or ptxas for sm_100");
  EXPECT_EQ(bug.at("shown_by"), "repro_cubin.cpp");
  EXPECT_THAT(report_of(bug), AllOf(HasSubstr("| Target | sm_100 |"), HasSubstr("nvcc -arch=sm_100")));
  EXPECT_THAT(file_text(folder_of(bug) / "failing.ptx"), HasSubstr(".target sm_100"));
  expect_its_test_to_follow(kFaultFromGivenPtx);
}

TEST_F(HuntedBuilds, NextNvvmCountsAFaultOfPtxasIfTheNativeCodeIsTheSame) {
  const FakeGpu gpu(kFaultFromGivenPtx);
  const nlohmann::json bug = reduce("next-nvvm")["findings"].at(0);
  EXPECT_EQ(bug.at("stage"), "ptxas");
  EXPECT_THAT(report_of(bug), AllOf(HasSubstr("| Target | sm_100 |"), HasSubstr("the same instructions")));
}

TEST_F(HuntedBuilds, TheEvidenceOfALargerLaunchDoesNotRenameWhatIsNotForFiling) {
  const FakeGpu gpu(kFaultFromGivenPtx);
  const fs::path file = folder_of(reduce("next-nvvm")["findings"].at(0)) / "finding.json";
  nlohmann::json finding = nlohmann::json::parse(file_text(file));
  finding["stage"] = "ptxas, only when retargeted";
  scratch_.write(file.string(), finding.dump());
  EXPECT_EQ(JsonRun({"report", campaign_})["not_for_filing"].at(0).at("stage"), finding["stage"]);
}

TEST_F(HuntedBuilds, WhatShowsOnlyWhenRetargetedIsNoFindingAndHidesNone) {
  {
    const FakeGpu gpu(kFaultFromGivenPtx);
    const FakeNvrtc compiler("debug flag=-arch=sm_100");
    const JsonRun report = reduce("next-nvvm", FakeNvrtc::library());
    EXPECT_TRUE(report["findings"].empty());
    EXPECT_THAT(report_of(report["not_for_filing"].at(0)), HasSubstr("## Not for filing"));
    EXPECT_EQ(JsonRun({"mine", campaign_, "-o", suite_})["bug_tests"], 0);
    EXPECT_EQ(JsonRun({"fuzz", campaign_, "--programs=0"}).exit_status, 0);
  }
  const FakeGpu gpu(R"(fault build=optimised "lacks=-O 0")");
  EXPECT_EQ(reduce("O3")["findings"].at(0).at("stage"), "ptxas");
}

TEST_F(HuntedBuilds, LtoAndNvccGiveTestsOfTheirOwnPaths) {
  for (const auto& [build, reproducer] : {std::pair("lto", "repro_nvrtc.cpp"), std::pair("nvcc", "repro.cu")}) {
    if (!can_build(test_toolkit(), mode_named(build))) GTEST_SKIP() << "needs the build " << build;
    SCOPED_TRACE(build);
    for (const fs::path& folder : {campaign_, suite_, scratch_ / "build"}) remove_all(folder);
    const FakeGpu gpu(kFaultFromGivenPtx);
    const nlohmann::json bug = reduce(build)["findings"].at(0);
    EXPECT_EQ(bug.at("build"), build);
    EXPECT_EQ(bug.at("stage"), "ptxas");
    EXPECT_THAT(report_of(bug), HasSubstr(reproducer));
    EXPECT_EQ(exists(folder_of(bug) / "repro_nvrtc.cpp"), build == std::string("lto"));
    expect_its_test_to_follow(kFaultFromGivenPtx);
  }
}

TEST_F(HuntedBuilds, ABugThatNeedsTwoFilesHasBothInItsReproducerAndItsTest) {
  if (!test_toolkit().has_linker()) GTEST_SKIP() << "needs nvJitLink";
  const FakeNvrtc compiler("internal-error flag=-DPART=2");
  const fs::path toolkit = scratch_ / "libnvrtc.so";
  fs::copy_file(FakeNvrtc::library(), toolkit);
  create_symlink(test_toolkit().linker(), scratch_.path() / test_toolkit().linker().filename());
  scratch_.write("in/program.wd", R"(warpdiff 3
spelled two_files
buffer u32 out[1]
function f0(u32 a) -> u32 {
  return a
}
kernel {
  out[0] = f0(7:u32)
}
)");
  const JsonRun run({"reduce", scratch_ / "in", "-o", campaign_, "--builds=G,lto", "--compile-only", "--arch=sm_90",
                     "--jobs=1", "--toolkit", toolkit});
  ASSERT_EQ(run.exit_status, 1) << run.errors;
  const nlohmann::json bug = JsonRun({"report", campaign_})["findings"].at(0);
  EXPECT_THAT(bug.at("features").get<std::vector<std::string>>(), testing::Contains("separate-files"));
  // The real compiler has no such bug, so both pass unless a file is left out of the link.
  const std::string nvcc = test_toolkit().tool("nvcc").value();
  const ProgramResult repro =
      run_program({"sh", "-c", R"("$0" repro_nvrtc.cpp -o repro -lnvrtc -lnvJitLink && LD_LIBRARY_PATH="$1" ./repro)",
                   nvcc, test_toolkit().nvrtc.parent_path()},
                  folder_of(bug), std::chrono::minutes(2));
  EXPECT_TRUE(repro.succeeded()) << repro.output;
  EXPECT_EQ(suite_result(), "now fixed");
}

TEST_F(HuntedBuilds, ARealCrashIsOneBugAtWhateverSiteEachToolHasIt) {
  scratch_.write("in/crash.wd", file_text("reports/findings/compiler-crash-fe222b76/reduced.wd"));
  for (const char* build : {"lto", "sm_120"}) {
    if (!can_build(test_toolkit(), mode_named(build))) continue;
    EXPECT_EQ(
        run_warpdiff({"reduce", scratch_ / "in", "-o", campaign_, "--compile-only", "--builds", build}).exit_status, 1);
  }
  const JsonRun report({"report", campaign_});
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_EQ(report["findings"][0].at("build"), "O3");
  EXPECT_EQ(report["findings"][0].at("known_as"), "compiler-crash-fe222b76");
  EXPECT_FALSE((Outcome{Verdict::kCompilerCrash, "SIGSEGV in ptxas"}.names_its_bug()));
}

TEST_F(HuntedBuilds, ACampaignGoesOnWithoutABrokenToolUnlessItWasAskedFor) {
  const FakeNvrtc compiler("");
  create_directories(scratch_ / "toolkit/lib");
  copy_file(FakeNvrtc::library(), scratch_ / "toolkit/lib/libnvrtc.so");
  permissions(scratch_.write("toolkit/bin/nvcc", "#!/bin/sh\necho 'unsupported GNU version'; exit 1\n"),
              fs::perms::owner_all);
  std::vector<std::string> arguments = {"fuzz",
                                        campaign_,
                                        "--compile-only",
                                        "--toolkit",
                                        scratch_ / "toolkit",
                                        "--seed=1",
                                        "--strategy=sweep",
                                        "--features=-branches,-loops",
                                        "--programs=36",
                                        "--jobs=1"};
  const JsonRun run(arguments);
  EXPECT_THAT(run.errors, HasSubstr("going on without the build nvcc"));
  EXPECT_EQ(run["programs"], 36);
  arguments.emplace_back("--builds=nvcc");
  EXPECT_EQ(run_warpdiff(arguments).exit_status, 3);
}

TEST_F(HuntedBuilds, ATargetWithASuffixIsKeptFromTheCampaignToItsSuite) {
  const FakeNvrtc compiler("internal-error flag=-arch=sm_100a");
  const JsonRun run({"fuzz", campaign_, "--compile-only", "--arch=sm_100a", "--builds=O3", "--toolkit",
                     FakeNvrtc::library(), "--strategy=random", "--programs=1", "--seed=1"});
  const nlohmann::json& setting = run["findings"].at(0).at("settings").at(0);
  EXPECT_EQ(setting.at("arch"), 100);
  EXPECT_EQ(setting.at("arch_suffix"), "a");
  EXPECT_THAT(report_of(run["findings"][0]), HasSubstr("{\"-arch=sm_100a\", "));
  ASSERT_EQ(JsonRun({"mine", campaign_, "-o", suite_})["bug_tests"], 1);
  EXPECT_EQ(
      JsonRun({"replay", suite_, "--compile-only", "--arch=sm_100a", "--toolkit", FakeNvrtc::library()})["result"],
      "known failure");
  build_suite(suite_, scratch_ / "build", "-DCMAKE_CUDA_ARCHITECTURES=100a");
  EXPECT_THAT(file_text(scratch_ / "build/settings.cmake"), HasSubstr("set(arch 100a)"));
  EXPECT_TRUE(run_ctest(scratch_ / "build").succeeded());
}

TEST_F(HuntedBuilds, ACrashBeforePtxasIsAvoidedButIsNoFindingUnlessGHasItToo) {
  for (const bool is_in_g : {false, true}) {
    remove_all(campaign_);
    const FakeNvrtc compiler(std::string("bare-error flag=-Xnvvm=-opt=0 marker=__dp4a;") +
                             (is_in_g ? "bare-error build=G marker=__dp4a" : ""));
    const auto fuzz = [&] {
      return JsonRun({"fuzz", campaign_, "--compile-only", "--builds=raw-ptx", "--toolkit", FakeNvrtc::library(),
                      "--strategy=random", "--profile=intrinsics", "--seed=1", "--programs=96", "--jobs=1"});
    };
    const JsonRun first = fuzz();
    EXPECT_EQ(first.exit_status, is_in_g ? 1 : 0);
    EXPECT_EQ(first["not_for_filing"].size(), is_in_g ? 0 : 1);
    EXPECT_EQ(first[is_in_g ? "findings" : "not_for_filing"].at(0).at("build"), is_in_g ? "G" : "raw-ptx");
    EXPECT_EQ(fuzz()["hits"], first["hits"]);
  }
}

TEST_F(HuntedBuilds, WhatGCannotCompileIsKeptFromRawPtxUnseen) {
  const FakeNvrtc compiler("bare-error flag=-Xnvvm=-opt=0 marker=__dp4a; bare-error build=G marker=__dp4a");
  const auto hits_after = [&](const std::string& builds) {
    return JsonRun({"fuzz", campaign_, "--compile-only", "--builds", builds, "--toolkit", FakeNvrtc::library(),
                    "--strategy=random", "--profile=intrinsics", "--seed=1", "--programs=96", "--jobs=1"})["hits"];
  };
  const int in_g = hits_after("G,O3");
  EXPECT_GT(in_g, 0);
  EXPECT_EQ(hits_after("raw-ptx"), in_g);
}

TEST_F(HuntedBuilds, ABuildThatCannotTakeAProgramSaysSoAndAccusesNobody) {
  const FakeNvrtc compiler("reject marker=holder");
  const JsonRun run({"replay", "1", "--builds=G,raw-ptx", "--compile-only", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run["title"].get<std::string>(), StartsWith("the build raw-ptx cannot take it"));
}

TEST_F(HuntedBuilds, WithoutAGpuTheDefaultCampaignCompilesForOtherArchitectures) {
  const FakeNvrtc compiler("internal-error flag=-arch=sm_120");
  const JsonRun run({"fuzz", campaign_, "--compile-only", "--arch=sm_90", "--toolkit", FakeNvrtc::library(), "--seed=1",
                     "--profile=arithmetic", "--programs=440", "--jobs=2"});
  for (const char* hunt : {"G,O3", "raw-ptx", "sm_80", "sm_120"}) EXPECT_TRUE(run["builds"].contains(hunt)) << hunt;
  EXPECT_FALSE(run["builds"].contains("sm_90"));
  EXPECT_EQ(run["builds"]["sm_120"]["bugs"], 1);
  EXPECT_THAT(report_of(run["findings"].at(0)), HasSubstr("| Target | sm_120 |"));
  EXPECT_EQ(suite_result(), "now fixed");
}

TEST(AddingABuild, TakesOneRow) {
  std::vector<BuildMode> rows = standard_rows();
  rows.push_back({.name = "lines", .steps = {{Tool::kNvrtc, "-lineinfo"}}, .hunting_weight = 1});
  const BuildTable table(rows);

  const FakeNvrtc compiler("crash flag=-lineinfo marker=__shared__");
  const ScratchFolder scratch;
  const Testbed testbed = {
      .toolkit = open_toolkit(FakeNvrtc::library()), .arch = 90, .builds = {&table.named("G")}, .table = &table};
  const CampaignFolder campaign = CampaignFolder::open_or_create(scratch / "campaign", {});
  run_campaign(campaign, {.testbeds = {testbed},
                          .compares_builds = false,
                          .hunted = {&table.named("lines")},
                          .generation = generation_options("", "+shared", testbed.target()),
                          .sources = sources_for({"random"}, false),
                          .programs = 2,
                          .seed = 1});
  const std::vector<BugSummary> bugs = summarise(campaign).findings;
  ASSERT_EQ(bugs.size(), 1);
  EXPECT_EQ(bugs[0].merits.hits, 2);
  EXPECT_EQ(bugs[0].failure.build, "lines");
  EXPECT_LE(std::ranges::count(file_text(bugs[0].folders[0] / "kernel.cu"), '\n'), 10);
  for (const char* file : {"report.md", "repro_nvrtc.cpp"}) {
    EXPECT_THAT(file_text(bugs[0].folders[0] / file), HasSubstr("-lineinfo"));
  }

  Harness harness(testbed);
  SuiteFolder suite = SuiteFolder::open_or_plan(scratch / "suite", 90);
  add_bug_tests(
      bugs, {}, suite, [](const std::string& warning) { FAIL() << warning; }, [&]() -> Harness& { return harness; },
      table);
  const TestResult result = run_test(suite.test_files().at(0), {}, harness);
  EXPECT_EQ(result.status, TestStatus::kNewFailure);
  EXPECT_EQ(result.failure.build, "lines");
}

}  // namespace
}  // namespace warpdiff
