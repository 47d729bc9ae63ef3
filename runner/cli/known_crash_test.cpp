#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "generator/gen/generate.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"
#include "runner/harness/harness.h"
#include "runner/testing/bury.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kCrash = "two_entry_loop_crash";

class KnownCrash : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_NVRTC_13_0(); }

  // Those of the first so many large programs that crash the compiler once the bug is buried in them.
  static std::vector<Program> crashing_burials(size_t hosts) {
    constexpr size_t kLarge = 40;
    Harness harness(Testbed{test_toolkit(), 90});
    std::vector<Program> burials;
    for (uint64_t seed = 0; hosts > 0; ++seed) {
      const Program host = generate(seed, generation_options()).program;
      if (count_statements(host) < kLarge) continue;
      --hosts;
      Program program = buried(known_bug(kCrash), host, seed);
      if (harness.observe(program, {}, mode_named("O3")).outcome.verdict == Verdict::kCompilerCrash) {
        burials.push_back(std::move(program));
      }
    }
    return burials;
  }

  ScratchFolder scratch_;
};

TEST_F(KnownCrash, ShowsAtOneSiteInBothItsFormsAndInMostBurials) {
  const std::string stem = fmt::format("runner/testdata/known-bugs/{}", kCrash);
  const JsonRun run({"replay", stem + ".cu", stem + ".wd", "--compile-only", "--arch=sm_90"});
  EXPECT_EQ(run.exit_status, 1);
  ASSERT_EQ(run.lines.size(), 2);
  EXPECT_THAT(run["title"].get<std::string>(), testing::StartsWith("ptxas: crash (SIGSEGV at libnvrtc+"));
  EXPECT_EQ(run.lines[1].at("title"), run["title"]);
  EXPECT_GE(crashing_burials(8).size(), 5);
}

// What stands in the report's shell block.
std::string commands_in(const std::string& report) {
  constexpr std::string_view kOpening = "```sh\n";
  const size_t start = report.find(kOpening) + kOpening.size();
  return report.substr(start, report.find("```", start) - start);
}

TEST_F(KnownCrash, InTwoLargeProgramsMakesOneSmallFindingThatItsReportShows) {
  const std::vector<Program> burials = crashing_burials(4);
  for (const size_t index : {0, 1}) write_file(scratch_ / fmt::format("in/{}.wd", index), print(burials.at(index)));
  const JsonRun run({"reduce", scratch_ / "in", "-o", scratch_ / "out", "--compile-only", "--arch=sm_90", "--jobs=1"});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  const JsonRun report({"report", scratch_ / "out"});
  ASSERT_EQ(report["findings"].size(), 1);
  const nlohmann::json& finding = report["findings"][0];
  EXPECT_EQ(finding.at("hits"), 2);
  EXPECT_EQ(finding.at("known_as"), "compiler-crash-59949f0c");
  EXPECT_THAT(finding.at("title").get<std::string>(), testing::MatchesRegex("ptxas: crash .* goto into a loop.*"));

  const fs::path folder = scratch_ / "out" / finding.at("folder").get<fs::path>();
  for (const char* name : {"original.wd", "reduced.wd", "kernel.cu", "repro.cu", "report.md", "finding.json"}) {
    EXPECT_NE(file_text(folder / name), "") << name;
  }
  EXPECT_LE(std::ranges::count(file_text(folder / "kernel.cu"), '\n'), 20) << file_text(folder / "kernel.cu");

  const std::optional<fs::path> nvcc = test_toolkit().tool("nvcc");
  if (!nvcc) GTEST_SKIP() << "the report's commands need nvcc";
  const std::string text = file_text(folder / "report.md");
  EXPECT_THAT(text, HasSubstr("were run, and showed the bug"));
  const std::string script =
      "PATH=$0:$PATH LD_LIBRARY_PATH=$1:$LD_LIBRARY_PATH; export LD_LIBRARY_PATH\n" + commands_in(text);
  const ProgramResult shown = run_program({"sh", "-c", script, nvcc->parent_path(), test_toolkit().nvrtc.parent_path()},
                                          folder, std::chrono::minutes(2));
  EXPECT_FALSE(shown.succeeded());
  EXPECT_THAT(shown.output, testing::ContainsRegex("Segmentation fault|signal 11"));
}

// Both end in "Broken function found". The first also vanishes in a process that has made a fast-mid build.
TEST(KnownVerifierErrors, AreToldApartAndTracedToTheOptimiser) {
  SKIP_UNLESS_NVRTC_13_0();
  const JsonRun run(
      {"replay", "runner/testdata/verifier-errors", "--compile-only", "--arch=sm_90", "--builds=fast-mid,O3"});
  ASSERT_EQ(run.lines.size(), 2) << run.errors;
  EXPECT_EQ(run.lines[0].at("title"), "optimiser: error \"Instruction does not dominate all uses!\" in O3");
  EXPECT_EQ(run.lines[1].at("title"),
            "optimiser: error \"Call parameter type does not match function signature!\" in O3");
}

}  // namespace
}  // namespace warpdiff
