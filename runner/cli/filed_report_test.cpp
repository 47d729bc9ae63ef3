// What a user gets to file, and what a nightly job is told.
#include <gmock/gmock.h>

#include <csignal>

#include "generator/text/text.h"
#include "runner/harness/filing.h"
#include "runner/testing/campaigns.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class FiledReport : public testing::Test {
 protected:
  JsonRun fuzz_with_crash(const std::string& script, const std::string& seed) {
    const FakeNvrtc compiler(script + " build=optimised");
    return JsonRun(on_fake_compiler(
        {"fuzz", root_, "--profile=arithmetic", "--programs=1", "--seed", seed, "--no-avoid", "--fail-on=new"}));
  }

  ScratchFolder scratch_;
  const fs::path root_ = scratch_ / "campaign";
};

TEST_F(FiledReport, WithOnlyNvrtcItsReproducerIsRunAndShown) {
  const FakeGpu gpu("wrong build=optimised");
  const FakeNvrtc compiler("");
  Harness harness(Testbed{open_toolkit(FakeNvrtc::library()), 90, {}, Gpu{}}.fresh());
  Dossier finding = {{.id = "bug", .failure = {{Verdict::kMismatch}, "O3"}, .explanation = {"ptxas"}}};
  finding.reduced = parse("warpdiff 1\nlaunch threads(1)\nrow u32 out[1]\nkernel {\nout[0] = 0:u32\n}", "zero");
  file_finding(finding, {}, harness, root_);
  EXPECT_EQ(json::parse(file_text(root_ / "finding.json"))["shown_by"], "repro_nvrtc.cpp");
  EXPECT_THAT(file_text(root_ / "report.md"),
              AllOf(HasSubstr("c++ repro_nvrtc.cpp"), HasSubstr("were run, and showed the bug"), Not(HasSubstr("nvcc")),
                    HasSubstr("out[0]: expected 0, got 0x1"), HasSubstr("int main()")));
}

TEST_F(FiledReport, HasExactVersionsAndKeepsItsToolkitsAndStatusUpToDate) {
  SKIP_UNLESS_NVRTC_13_0();
  scratch_.write("programs/crash.wd", file_text("runner/testdata/known-bugs/two_entry_loop_crash.wd"));
  const fs::path folder =
      JsonRun({"reduce", scratch_ / "programs", "-o", root_, "--compile-only", "--arch=sm_90"})["folders"]
          .at(0)
          .get<fs::path>();
  EXPECT_THAT(file_text(folder / "report.md"),
              AllOf(ContainsRegex(R"(\(NVRTC 13\.0\.[0-9]+\))"),
                    ContainsRegex(R"(\| 13\.0\.[0-9]+ \| sm_90 \| none \| \*\*fails)"),
                    HasSubstr("| compiles; not run |"), Not(HasSubstr("| right |")), HasSubstr("```diff\n")));
  scratch_.write(fs::relative(folder / "report.md", scratch_.path()),
                 file_text(folder / "report.md") + "My own words.\n");

  const FakeNvrtc compiler("newer");
  run_warpdiff(on_fake_compiler({"fuzz", root_, "--programs=0"}));
  run_warpdiff({"mark", root_, folder.filename(), "filed", "--note=4711"});
  EXPECT_THAT(file_text(folder / "report.md"), AllOf(HasSubstr("| 13.90 | sm_90 | none | **fails** |"),
                                                     HasSubstr("Status: filed: 4711\n"), HasSubstr("My own words.")));
}

TEST_F(FiledReport, ANightlyJobFailsOnlyForABugThatIsNewInItsRun) {
  const JsonRun first = fuzz_with_crash("crash", "1");
  EXPECT_EQ(first.exit_status, 1);
  EXPECT_EQ(first["new_findings"], json({first["findings"].at(0)["id"]}));
  const JsonRun same_again = fuzz_with_crash("crash", "2");
  EXPECT_EQ(same_again.exit_status, 0);
  EXPECT_EQ(same_again["hits"], 2);
  EXPECT_EQ(same_again["new_findings"], json::array());
}

TEST_F(FiledReport, ABugThatIsKnownFromElsewhereIsNeitherNewNorCounted) {
  fuzz_with_crash("crash", "1");
  const FakeNvrtc compiler("crash build=optimised");
  Background later(on_fake_compiler({"fuzz", scratch_ / "later", "--profile=arithmetic", "--known", root_, "--no-avoid",
                                     "--fail-on=new", "--time=1h"}));
  ASSERT_TRUE(comes_true([&] { return later.errors().find(" left: ") != std::string::npos; }));
  EXPECT_THAT(later.errors(), HasSubstr(" left: 0 bugs"));
  EXPECT_EQ(later.finish(SIGINT).exit_status, 0);
}

TEST(ReportGpu, ThePagesReplayCommandShowsTheBugWhenPastedIntoAShell) {
  SKIP_WITHOUT_GPU();
  SKIP_UNLESS_NVRTC_13_0();
  ScratchFolder scratch;
  scratch.write("programs/bug.wd", file_text("runner/testdata/known-bugs/mul24_square_max.wd"));
  const fs::path root = scratch / "it's a campaign";
  ASSERT_EQ(run_warpdiff({"reduce", scratch / "programs", "-o", root}).exit_status, 1);
  run_warpdiff({"report", root, "--html", scratch / "page.html"});
  const std::string page = file_text(scratch / "page.html");
  constexpr std::string_view kData = "type=\"application/json\">";
  const size_t start = page.find(kData) + kData.size();
  const json bug = json::parse(page.substr(start, page.find("</script>", start) - start))["findings"][0];
  const std::string path = "PATH=" + built_file("").string() + ":" + std::getenv("PATH");
  const ProgramResult replay = run_program({"env", path, "sh", "-c", bug["replay"]}, "/", std::chrono::minutes(2));
  EXPECT_EQ(replay.exit_status, 1);
  EXPECT_THAT(replay.output, AllOf(HasSubstr(bug["title"].get<std::string>()), HasSubstr("  wrong\n")));
  EXPECT_EQ(bug["shown_by"], "repro.cu");
}

}  // namespace
}  // namespace warpdiff
