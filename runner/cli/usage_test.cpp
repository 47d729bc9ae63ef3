#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "runner/testing/command.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Words = std::vector<std::string>;

void expect_refusal(const Words& arguments, int status, const std::string& cause) {
  SCOPED_TRACE(fmt::format("warpdiff {}", fmt::join(arguments, " ")));
  const ProgramResult run = run_warpdiff(arguments);
  EXPECT_EQ(run.exit_status, status);
  EXPECT_EQ(run.output, "");
  EXPECT_THAT(run.errors, StartsWith("warpdiff: "));
  EXPECT_THAT(run.errors, HasSubstr(cause));
}

TEST(Usage, HelpAndVersionGoToStdout) {
  for (const std::string command : {"doctor", "gen", "fuzz", "replay", "reduce", "bisect", "report"}) {
    const ProgramResult run = run_warpdiff({command, "--help"});
    EXPECT_EQ(run.exit_status, 0);
    EXPECT_THAT(run.output, HasSubstr("Usage: warpdiff " + command));
    EXPECT_EQ(run.errors, "");
    EXPECT_EQ(run_warpdiff({"help", command}).output, run.output);
  }
  EXPECT_EQ(run_warpdiff({"help"}).output, run_warpdiff({"--help"}).output);
  EXPECT_THAT(run_warpdiff({"--version"}).output,
              testing::MatchesRegex("warpdiff [0-9.]+ \\(([0-9a-f]{7,}|unknown commit)\\)\n"));
}

TEST(Usage, AProgramThatIsTooLongForTheInterpreterIsToldTheLimit) {
  ScratchFolder scratch;
  const std::string file = scratch.write(
      "long.wd", "warpdiff 1\nlaunch threads(1)\nkernel {\ni32 i\nfor (i = 0; i < 2000000000; i += 1) {\n}\n}");
  EXPECT_THAT(run_warpdiff({"replay", file, "--compile-only"}).errors,
              HasSubstr("a limit of the reference interpreter: a block takes more than 200000 steps"));
}

TEST(Usage, AWrongFlagOrValueIsNamedAndNothingIsWritten) {
  ScratchFolder scratch;
  const std::string folder = scratch / "new";
  const std::string file = scratch.write("file", "");
  const std::string nvrtc = test_toolkit().nvrtc;
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "name a command"},
      {{"frobnicate"}, "no command \"frobnicate\" (see"},
      {{"fzuz", folder}, "did you mean \"fuzz\"?"},
      {{"help", "repaly"}, "did you mean \"replay\"?"},
      {{"fuzz", folder, "--compile"}, "did you mean \"--compile-only\"?"},
      {{"fuzz", folder, "--jbos=2"}, "did you mean \"--jobs\"?"},
      {{"completion", "fish"}, "bash,zsh"},
      {{"gen", "--seed", "1", "--arch", "sm_999"}, "no GPU is called sm_999"},
      {{"gen", "--seed", "1", "--arch", "sm_80a"}, "no GPU is called sm_80a"},
      {{"gen", "--seed", "1", "--arch", "sm_999", "--toolkit", nvrtc}, "cannot build for sm_999"},
      {{"doctor", "--seed", "1"}, "--seed"},
      {{"doctor", "--toolkit", folder}, "no toolkit at " + folder},
      {{"gen"}, "--seed"},
      {{"gen", "--seed", "-1"}, "--seed"},
      {{"gen", "--seed", "18446744073709551616"}, "--seed"},
      {{"gen", "--seed", "18446744073709551615", "--count", "2", "-o", folder}, "past the last seed"},
      {{"gen", "--seed", "1", "--count", "2"}, "-o DIR"},
      {{"gen", "--seed", "1", "--count", "0", "-o", folder}, "--count"},
      {{"gen", "--seed", "1", "-o", file}, "not a folder"},
      {{"gen", "--seed", "1", "--format", "ptx"}, "--format"},
      {{"gen", "--seed", "1", "--profile", "nope"}, "the profiles are"},
      {{"gen", "--seed", "1", "--features", "+nope"}, "nope"},
      {{"gen", "--seed", "1", "--arch", "90"}, "--arch"},
      {{"fuzz"}, "DIR"},
      {{"fuzz", "", "--programs", "0"}, "empty"},
      {{"fuzz", file + "/below", "--programs", "0"}, "not a folder"},
      {{"fuzz", folder, "--time", "junk"}, "--time"},
      {{"fuzz", folder, "--time", "10x"}, "--time"},
      {{"fuzz", folder, "--time", "-5s"}, "--time"},
      {{"fuzz", folder, "--time", "1e30"}, "--time"},
      {{"fuzz", folder, "--time", "1s", "--programs", "1"}, "excludes"},
      {{"fuzz", folder, "--programs", "-1"}, "--programs"},
      {{"fuzz", folder, "--programs", "0", "--jobs", "0"}, "--jobs"},
      {{"fuzz", folder, "--programs", "0", "--gpus", "-1"}, "--gpus"},
      {{"fuzz", folder, "--programs", "0", "--gpus", "0", "--compile-only"}, "excludes"},
      {{"fuzz", folder, "--programs", "0", "--strategy", "nope"}, "nope"},
      {{"fuzz", folder, "--programs", "0", "--builds", "G,O4"}, "the builds are"},
      {{"fuzz", folder, "--programs", "0", "--builds", "G,G"}, "twice"},
      {{"fuzz", folder, "--programs", "0", "--arch", "sm_999", "--compile-only"}, "cannot build for sm_999"},
      {{"fuzz", folder, "--programs", "0", "--toolkit", folder}, "no toolkit at"},
      {{"fuzz", folder, "--programs", "0", "--known", scratch.path()}, "not a campaign folder"},
      {{"replay"}, "TARGET"},
      {{"replay", "1", "--toolkit", nvrtc, "--toolkit", nvrtc}, "--toolkit"},
      {{"replay", folder}, "no such file"},
      {{"replay", file}, "expected a .wd file"},
      {{"replay", scratch.path()}, "holds no .wd file"},
      {{"reduce", "1"}, "--output"},
      {{"reduce", "1", "-o", scratch.path()}, "not an empty folder"},
      {{"bisect"}, "TARGET"},
      {{"bisect", "1", "--toolkit", nvrtc, "--toolkit", folder}, "no toolkit at"},
      {{"report", folder}, "no such folder"},
  };
  for (const auto& [arguments, cause] : cases) expect_refusal(arguments, 2, cause);
  EXPECT_THAT(entries_of(scratch.path()), testing::ElementsAre(file));
}

TEST(Usage, TimesTakeUnitsAndFractions) {
  const ScratchFolder scratch;
  // The toolkit is looked for only once the time has been accepted.
  for (const char* time : {"90", "90s", "10m", "1.5h", "7d"}) {
    expect_refusal({"fuzz", scratch / "new", "--time", time, "--toolkit", scratch / "none"}, 2, "no toolkit at");
  }
  const JsonRun run(
      {"fuzz", scratch / "new", "--time", "0.01m", "--jobs", "1", "--strategy", "sweep", "--compile-only"});
  EXPECT_GE(run["seconds"], 0.6);
}

TEST(Usage, ATargetMayFollowAListFlag) {
  ScratchFolder scratch;
  const FakeGpu gpu;
  const std::string file = scratch.write("quiet.wd", quiet_program());
  const JsonRun run({"replay", "--builds", "G,O3", file, "--gpus", "0", file, "--toolkit", test_toolkit().nvrtc, file});
  EXPECT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_EQ(run.lines.size(), 3);
}

TEST(Usage, ANamedGpuMustBeThereAndFit) {
  const ScratchFolder scratch;
  {
    const FakeGpu none("no-device");
    expect_refusal({"fuzz", scratch / "new", "--programs", "1", "--gpus", "0"}, 3, "there is no GPU 0");
  }
  const FakeGpu gpu;
  expect_refusal({"replay", "1", "--gpus", "0,1"}, 3, "there is no GPU 1");
  expect_refusal({"replay", "1", "--gpus", "0", "--arch", "sm_80"}, 3, "cannot run code for sm_80");
  EXPECT_FALSE(exists(scratch / "new"));
}

TEST(Usage, AToolkitTooNewForTheDriverIsNoFinding) {
  const ScratchFolder scratch;
  const FakeGpu gpu("old-driver; load-failure");
  expect_refusal({"fuzz", scratch / "new", "--programs", "1"}, 3, "the driver is for CUDA 11");
  expect_refusal({"replay", "1"}, 3, "the driver is for CUDA 11");
  EXPECT_EQ(JsonRun({"replay", "1", "--compile-only"})["verdict"], "compiled");
  EXPECT_THAT(run_warpdiff({"doctor"}).output, HasSubstr("missing  a newer driver"));
  const JsonRun bisect({"bisect", "1", "--toolkit", test_toolkit().nvrtc});
  EXPECT_EQ(bisect.exit_status, 3);
  EXPECT_EQ(bisect["result"], "cannot tell");
}

TEST(Usage, ResultsThatCannotBeWrittenAreAnError) {
  const ProgramResult run =
      run_program({"sh", "-c", "\"$0\" gen --seed 1 >/dev/full", built_file("warpdiff")}, ".", std::chrono::minutes(1));
  EXPECT_EQ(run.exit_status, 3);
  EXPECT_THAT(run.output, HasSubstr("cannot write"));
}

TEST(Doctor, ListsToolkitsAndGpus) {
  const FakeGpu gpu;
  const JsonRun run({"doctor"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run.errors, "");
  EXPECT_EQ(run["toolkits"].at(0).at("toolkit"), test_toolkit().name());
  EXPECT_EQ(run["gpus"], nlohmann::json::parse(R"([{"index": 0, "name": "Fake GPU", "arch": 90,
      "compute_mode": "default", "mig": false, "mps": false}])"));
  EXPECT_GE(run["cores"], 1);
}

TEST(Doctor, SaysWhatAMissingGpuCosts) {
  const FakeGpu none("no-device");
  const ProgramResult run = run_warpdiff({"doctor"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run.output, HasSubstr("only compiler crashes can be found"));
}

TEST(Gen, ASeedMeansOneProgramHoweverItIsAskedFor) {
  const ScratchFolder scratch;
  for (const std::string format : {"cu", "wd"}) {
    const ProgramResult many =
        run_warpdiff({"gen", "--seed", "9", "--count", "2", "--format", format, "-o", scratch / "a b/"});
    EXPECT_EQ(many.exit_status, 0);
    EXPECT_EQ(many.output + many.errors, "");
    const std::string ten = run_warpdiff({"gen", "--seed", "010", "--format", format}).output;
    EXPECT_THAT(ten, HasSubstr(format == "cu" ? "__global__" : "kernel {"));
    EXPECT_EQ(file_text(scratch / ("a b/10." + format)), ten);
    EXPECT_NE(file_text(scratch / ("a b/9." + format)), ten);
  }
  EXPECT_EQ(entries_of(scratch / "a b").size(), 4);
}

// The fake GPU refuses a launch whose arguments or symbols do not fit the kernel.
TEST(Gen, WhatItWritesReplays) {
  const ScratchFolder scratch;
  const FakeGpu gpu;
  for (const auto& [format, flag, verdict] :
       {std::tuple("wd", "--compile-only", "compiled"), {"cu", "--gpus=0", "agree"}}) {
    run_warpdiff({"gen", "--seed", "1", "--count", "8", "--format", format, "-o", scratch / format});
    run_warpdiff(
        {"gen", "--seed", "9", "--count", "4", "--format", format, "-o", scratch / format, "--profile", "together"});
    const JsonRun run({"replay", scratch / format, flag});
    EXPECT_EQ(run.exit_status, 0) << run.errors;
    EXPECT_EQ(run.lines.size(), 12);
    for (const auto& line : run.lines) EXPECT_EQ(line.at("verdict"), verdict) << line;
  }
}

}  // namespace
}  // namespace warpdiff
