#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runner/testing/command.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kCopy = "__global__ void k(const unsigned* in, unsigned* out) { out[0] = in[0]; }\n";

class Replaying : public testing::Test {
 protected:
  JsonRun with_fakes(const std::string& file, const std::string& compiler_script, const std::string& gpu_script) {
    const FakeNvrtc compiler(compiler_script);
    const FakeGpu gpu(gpu_script);
    return JsonRun({"replay", file, "--toolkit", FakeNvrtc::library()});
  }

  ScratchFolder scratch_;
  const std::string program_ = scratch_.write("it's a \"folder\"/quiet one.wd", quiet_program());
  const std::string kernel_ = scratch_.write("it's a \"folder\"/$copy's.cu", kCopy);
};

TEST_F(Replaying, AFolderGivesALineForEachTargetInOrder) {
  const FakeGpu gpu;
  const JsonRun run({"replay", std::filesystem::path(program_).parent_path() / ""});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run.errors, "");
  ASSERT_EQ(run.lines.size(), 2);
  EXPECT_EQ(run.lines[0].at("target"), kernel_);
  EXPECT_EQ(run.lines[1].at("target"), program_);
  for (const auto& line : run.lines) {
    EXPECT_EQ(line.at("verdict"), "agree");
    EXPECT_EQ(line.at("title"), "all builds give the same result");
    EXPECT_EQ(line.at("executed"), true);
  }
}

TEST_F(Replaying, AProgramsExtensionMayBeInCapitals) {
  const std::filesystem::path capitals = std::filesystem::path(program_).replace_extension(".WD");
  std::filesystem::rename(program_, capitals);
  const JsonRun run({"replay", capitals.parent_path(), "--compile-only"});
  ASSERT_EQ(run.lines.size(), 2) << run.errors;
  EXPECT_EQ(run.lines[1].at("verdict"), "compiled");
}

TEST_F(Replaying, WithNoGpuSaysThatNothingWasExecuted) {
  const FakeGpu none("no-device");
  const ProgramResult run = run_warpdiff({"replay", "7"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run.output, "7: compiled: all builds compile; nothing was executed\n");
  EXPECT_THAT(run.errors, HasSubstr("going on as --compile-only"));
}

TEST_F(Replaying, ShowsAWrongValueWithItsThreadInputsAndAllThreeOpinions) {
  const FakeGpu gpu("wrong build=optimised");
  const ProgramResult run = run_warpdiff({"replay", program_});
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_THAT(run.output, AllOf(StartsWith(program_ + ": mismatch: optimiser: wrong result in O3\n"),
                                HasSubstr("out[0] of thread 0 in block 0\n  inputs: in[0]=0x"),
                                HasSubstr("  interpreter 0x00000000\n  G           0x00000000\n"
                                          "  O3          0x00000001  wrong\n1 of 64 outputs differ\n")));
}

TEST_F(Replaying, GivesEachVerdictWithItsBuild) {
  for (const auto& [compiler, gpu, verdict, build] : {
           std::tuple("crash build=G", "", "compiler-crash", "G"),
           {"internal-error build=G", "", "compiler-error", "G"},
           {"reject build=optimised", "", "compiler-error", "O3"},
           {"", "load-failure build=G", "load-failure", "G"},
           {"", "overrun build=optimised", "fault", "O3"},
           {"", "hang build=G", "hang", "G"},
       }) {
    const JsonRun run = with_fakes(program_, compiler, gpu);
    EXPECT_EQ(run.exit_status, 1) << verdict << run.errors;
    EXPECT_EQ(run["verdict"], verdict);
    EXPECT_EQ(run["build"], build) << verdict;
  }
}

TEST_F(Replaying, AFailureThatShowsOnceIsFlakyAndNoFinding) {
  int runs = 0;
  const auto once = [&] { return fmt::format(" build=optimised once={}/{}", scratch_.path().string(), ++runs); };
  for (const std::string& file : {program_, kernel_}) {
    for (const JsonRun& run : {with_fakes(file, "crash" + once(), ""), with_fakes(file, "", "wrong" + once())}) {
      EXPECT_EQ(run.exit_status, 0) << run.output;
      EXPECT_EQ(run["verdict"], "flaky");
    }
  }
}

TEST_F(Replaying, WhatEveryBuildGetsWrongAccusesNoCompiler) {
  for (const JsonRun& run : {with_fakes(program_, "", "wrong"), with_fakes(kernel_, "", "fault")}) {
    EXPECT_EQ(run.exit_status, 2) << run.output;
    EXPECT_THAT(run.errors, HasSubstr("every build"));
  }
}

TEST_F(Replaying, AMachineThatFailsAccusesNoCompiler) {
  for (const JsonRun& run : {with_fakes(program_, "out-of-memory", ""), with_fakes(program_, "", "lost")}) {
    EXPECT_EQ(run.exit_status, 3) << run.errors;
    EXPECT_EQ(run.output, "");
  }
}

TEST_F(Replaying, BadFilesAreNamedWithTheirLineAndTheRestGoOn) {
  const std::string malformed = scratch_.write("malformed.wd", "warpdiff 1\nlaunch blocks(1) threads(1)\nnonsense\n");
  const std::string newer = scratch_.write("newer.wd", "warpdiff 99\n");
  const std::string broken = scratch_.write("broken.cu", "\n__global__ void k() { missing(); }\n");
  const JsonRun run({"replay", malformed, newer, broken, program_, "--compile-only"});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, AllOf(HasSubstr(malformed + ":3:"), HasSubstr(newer + ":1:"), HasSubstr("broken.cu(2)")));
  ASSERT_EQ(run.lines.size(), 4);
  for (size_t line = 0; line < 4; ++line) EXPECT_EQ(run.lines[line].at("verdict"), line < 3 ? "invalid" : "compiled");
}

TEST_F(Replaying, AKernelIsChosenAndCalledByFlagsOverTheLaunchComment) {
  const FakeGpu gpu("wrong build=optimised kernel=scale");
  const std::string source = R"(extern "C" __global__ void scale(float* p, int n) { p[0] *= n; }
extern "C" __global__ void clear(float* p, int n) { p[n] = 0; }
)";
  const std::string bare = scratch_.write("bare.cu", source);
  EXPECT_THAT(run_warpdiff({"replay", bare}).errors, HasSubstr("give --kernel one of: clear, scale"));
  EXPECT_THAT(run_warpdiff({"replay", bare, "--kernel", "clear"}).errors,
              HasSubstr("does not tell the value of parameter 2"));

  const std::string commented =
      scratch_.write("commented.cu", source + "// warpdiff launch: --kernel scale --arg inout:f32:4=1 --arg i32=2\n");
  const JsonRun run({"replay", commented});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  EXPECT_THAT(run["details"].get<std::string>(), StartsWith("argument 1 element 0: G 0x3f800000(1), O3 0x3f800001"));
  EXPECT_EQ(JsonRun({"replay", commented, "--kernel", "clear"})["verdict"], "agree");

  const ProgramResult typo =
      run_warpdiff({"replay", scratch_.write("typo.cu", source + "// warpdiff launch: --gird 2")});
  EXPECT_EQ(typo.exit_status, 2);
  EXPECT_THAT(typo.errors, HasSubstr("--gird"));
}

TEST_F(Replaying, ACrashOnAKernelFileNeedsNoFittingLaunch) {
  const std::string file = scratch_.write("two.cu", "__global__ void a(int) {}\n__global__ void b() {}\n");
  EXPECT_EQ(with_fakes(file, "crash build=G", "")["verdict"], "compiler-crash");
}

TEST_F(Replaying, BisectGivesEachToolkitALine) {
  const FakeNvrtc compiler("crash build=G");
  const JsonRun run(
      {"bisect", "--toolkit", FakeNvrtc::library(), "--toolkit", test_toolkit().nvrtc, program_, "--compile-only"});
  EXPECT_EQ(run.exit_status, 1);
  ASSERT_EQ(run.lines.size(), 2) << run.errors;
  EXPECT_EQ(run["toolkit"], test_toolkit().name());
  EXPECT_EQ(run["verdict"], "compiler-crash");
  EXPECT_EQ(run.lines[1].at("verdict"), "compiled");
  EXPECT_THAT(run.errors, HasSubstr("fixed between"));
}

TEST_F(Replaying, BisectCannotTellFromAToolkitThatRefusesTheProgram) {
  const FakeNvrtc compiler("reject");
  const JsonRun run(
      {"bisect", program_, "--toolkit", FakeNvrtc::library(), "--toolkit", test_toolkit().nvrtc, "--compile-only"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run["result"], "cannot tell");
  EXPECT_EQ(run.lines.at(1).at("verdict"), "compiled");
}

TEST_F(Replaying, BisectCallsNoToolkitGoodThatItCouldNotRun) {
  const FakeGpu none("no-device");
  const JsonRun run({"bisect", program_, "--toolkit", test_toolkit().nvrtc});
  EXPECT_EQ(run["result"], "cannot tell");
  EXPECT_EQ(run.exit_status, 3);
}

TEST_F(Replaying, WhatFailsOnlyNowAndThenIsAFindingWithItsRate) {
  const std::string counter = (scratch_ / "count").string();
  const JsonRun launches = with_fakes(program_, "", "wrong build=optimised every=4:" + counter);
  EXPECT_EQ(launches["verdict"], "mismatch");
  EXPECT_THAT(launches["title"].get<std::string>(), HasSubstr("in 64 of 256 launches"));
  const JsonRun compiles = with_fakes(program_, "crash build=optimised every=2:" + counter + "2", "");
  EXPECT_EQ(compiles["verdict"], "compiler-crash");
  EXPECT_THAT(compiles["title"].get<std::string>(), HasSubstr("in 8 of 16 fresh processes"));
}

}  // namespace
}  // namespace warpdiff
