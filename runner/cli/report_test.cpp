#include <gmock/gmock.h>

#include "corpus/patterns/avoid.h"
#include "corpus/store/corpus_folder.h"
#include "corpus/store/finding_folder.h"
#include "generator/text/text.h"
#include "reports/evidence_files.h"
#include "reports/shell.h"
#include "reports/summary.h"
#include "runner/campaign/sources.h"
#include "runner/harness/filing.h"
#include "runner/testing/command.h"
#include "runner/testing/made_up_campaign.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Setting with_toolkit(const std::string& toolkit) { return {toolkit, 90, "H100", "580"}; }

Announcement a_bug(const std::string& id, const Outcome& outcome, const std::string& toolkit, double seconds = 1) {
  return {.id = id,
          .title = "title of " + id,
          .failure = {outcome, "O3"},
          .setting = with_toolkit(toolkit),
          .first_seen_seconds = seconds};
}

class Reports : public testing::Test {
 protected:
  ScratchFolder scratch_;
  MadeUpCampaign one_{scratch_ / "one"};
  MadeUpCampaign two_{scratch_ / "two"};
};

TEST_F(Reports, MergeBugsWithOneKernelOrOneCrashSite) {
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0", 9));
  two_.add(a_bug("wrong", {Verdict::kMismatch}, "12.9", 2));
  one_.add(a_bug("crash-a", {Verdict::kCompilerCrash, "SIGSEGV at 1"}, "13.0", 3));
  two_.add(a_bug("crash-b", {Verdict::kCompilerCrash, "SIGSEGV at 1"}, "13.0", 4));
  // One error of the driver can have any cause.
  one_.add(a_bug("fault-a", {Verdict::kFault, "illegal address"}, "13.0", 5));
  two_.add(a_bug("fault-b", {Verdict::kFault, "illegal address"}, "13.0", 6));
  one_.add_run(with_toolkit("13.0"), {.seconds = 10, .programs = {{"random", 5}}, .hits_by_bug = {{"wrong", 3}}});
  two_.add_run(with_toolkit("13.2"),
               {.seconds = 20, .programs = {{"random", 6}}, .hits_by_bug = {{"wrong", 4}, {"crash-b", 7}}},
               {{"crash-b", Verdict::kCompiled}});

  const JsonRun report({"report", one_.root(), two_.root(), one_.root() / "."});
  EXPECT_EQ(report.exit_status, 0);
  EXPECT_EQ(report["programs"], 11);
  EXPECT_EQ(report["seconds"], 20);
  const json& bugs = report["findings"];
  ASSERT_EQ(bugs.size(), 4);
  EXPECT_EQ(bugs[0]["hits"], 7);
  EXPECT_EQ(bugs[0]["first_seen_seconds"], 2);
  EXPECT_EQ(bugs[0]["toolkits"], json({"12.9", "13.0"}));
  EXPECT_EQ(bugs[1]["hits"], 8);
  EXPECT_EQ(bugs[1]["aliases"], json({"crash-b"}));
  EXPECT_EQ(bugs[1]["fixed_in"], json::array()) << "only one of its two cases was tried";
  EXPECT_EQ(bugs[1]["folders"].size(), 2);
  for (const json& bug : bugs) EXPECT_TRUE(is_finding_folder(one_.root() / bug["folder"].get<fs::path>())) << bug;
  EXPECT_THAT(run_warpdiff({"report", one_.root(), two_.root()}).output, Not(HasSubstr("other campaigns")));
}

TEST_F(Reports, ASharedBugIsFoundFirstOnce) {
  for (const SourceInfo& source : kSources) EXPECT_EQ(strategy_of(std::string(source.unit) + " 7"), source.strategy);
  Announcement bug = a_bug("wrong", {Verdict::kMismatch}, "13.0", 9);
  bug.origin = "seed 7";
  one_.add(bug);
  one_.add_run(bug.setting, {.programs = {{"random", 1}},
                             .bugs = {{"random", 1}},
                             .hunt_programs = {{"G,O3", 1}},
                             .hunt_bugs = {{"G,O3", 1}}});
  bug.origin = "pair kernel 7";
  bug.first_seen_seconds = 2;
  two_.add(bug);
  two_.add_run(bug.setting, {.programs = {{"sweep", 1}}, .bugs = {{"sweep", 1}}, .hunt_bugs = {{"G,O3", 1}}});
  const JsonRun report({"report", one_.root(), two_.root()});
  EXPECT_EQ(report["strategies"]["random"]["bugs"], 0);
  EXPECT_EQ(report["strategies"]["sweep"]["bugs"], 1);
  EXPECT_EQ(report["builds"]["G,O3"]["bugs"], 1);
}

TEST_F(Reports, ListWhatMattersFirstAndSelect) {
  one_.add(a_bug("fixed", {Verdict::kMismatch}, "13.0", 1));
  one_.add(a_bug("untried", {Verdict::kMismatch}, "13.0", 2));
  one_.add(a_bug("crash", {Verdict::kCompilerCrash, "SIGSEGV at 1"}, "13.2", 3));
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.2", 4));
  one_.add_released_finding();
  one_.add_run(with_toolkit("13.2"), {}, {{"fixed", Verdict::kAgree}});
  const auto ids_with = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"report", one_.root()});
    const JsonRun report(flags);
    std::vector<std::string> ids;
    for (const json& bug : report["findings"]) ids.push_back(bug["id"]);
    return ids;
  };
  EXPECT_THAT(ids_with({}), ElementsAre("wrong", "crash", "untried", "mismatch-3c658219", "fixed"));
  EXPECT_THAT(ids_with({"--only", "plain-cpp,newest,open"}), ElementsAre("wrong", "crash"));
  EXPECT_THAT(ids_with({"--only", "intrinsics,ptx"}), ElementsAre("mismatch-3c658219"));
  EXPECT_THAT(run_warpdiff({"report", one_.root(), "--only=newest,wrong-code"}).output,
              ContainsRegex("1 finding \\(4 more left out.*\n +1  wrong "));
  EXPECT_EQ(run_warpdiff({"report", one_.root(), "--only=best"}).exit_status, 2);
  EXPECT_EQ(JsonRun({"report", one_.root()})["features"]["block-shapes"]["findings"], 0);
}

TEST_F(Reports, EqualIdsMergeNothing) {
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0"));
  two_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0"), {}, "another kernel");
  const json bugs = JsonRun({"report", one_.root(), two_.root()})["findings"];
  ASSERT_EQ(bugs.size(), 2);
  EXPECT_NE(bugs[0]["id"], bugs[1]["id"]);
  EXPECT_EQ(bugs[1]["aliases"], json({"wrong"}));
  EXPECT_EQ(JsonRun({"mine", one_.root(), two_.root(), "-o", scratch_ / "suite"})["bug_tests"], 2);
}

TEST_F(Reports, ARegressionIsNotFixedInTheOlderToolkit) {
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.4"));
  one_.add_run(with_toolkit("13.0"), {}, {{"wrong", Verdict::kAgree}});
  EXPECT_EQ(JsonRun({"report", one_.root()})["findings"][0]["fixed_in"], json::array());
  EXPECT_THAT(run_warpdiff({"report", one_.root()}).output, HasSubstr("13.4; not yet in 13.0"));
}

TEST_F(Reports, ShowStrategiesFixesAndHealth) {
  CorpusWriter(one_.root(), {}).write({.entries = {{quiet_program()}, {quiet_program("other")}}});
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0"));
  one_.add_run(with_toolkit("13.2"),
               {.seconds = 10,
                .programs = {{"guided", 50}},
                .hits = {{"guided", 2}},
                .core_milliseconds = {{"guided", 8000}},
                .coverage = {{"guided", 300}, {"all", 400}},
                .bugs = {{"guided", 1}},
                .mutations = {{"tried", 200}, {"undefined", 1}},
                .split = {{"guided", 60}},
                .health = {{"flaky results on GPU 1", 3}}},
               {{"wrong", Verdict::kAgree}});
  EXPECT_THAT(run_warpdiff({"report", one_.root()}).output,
              AllOf(ContainsRegex("\nguided +50 +8 +60% +2 +1 +300\n"), HasSubstr("features: 400\n"),
                    HasSubstr("corpus: 2\nMutants: 200, 0.50%"), HasSubstr("flaky results on GPU 1: 3\n"),
                    HasSubstr("13.0; fixed in 13.2  title of wrong\n")));
  const JsonRun report({"report", one_.root()});
  EXPECT_EQ(report["coverage"], 400);
  EXPECT_EQ(report["corpus"], 2);
  EXPECT_EQ(report["share_of_invalid_mutants"], 0.005);
  EXPECT_EQ(report["strategies"]["guided"]["coverage"], 300);
  EXPECT_EQ(report["strategies"]["guided"]["split"], 60);
  EXPECT_EQ(report["sites"][0]["health"]["flaky results on GPU 1"], 3);
  EXPECT_EQ(report["findings"][0]["folder"], "findings/wrong");
}

TEST_F(Reports, AToolkitThatFailsOnOneArchitectureIsNotFixed) {
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0"));
  one_.add_run({"13.0", 80, "A100"}, {}, {{"wrong", Verdict::kAgree}});
  const json bug = JsonRun({"report", one_.root()})["findings"][0];
  EXPECT_EQ(bug["fixed_in"], json::array());
  EXPECT_EQ(bug["settings"][1]["present"], false);
}

TEST_F(Reports, ATitleStaysOnItsRow) {
  one_.add({.id = "bug", .title = "two\nlines\x1b[2J", .failure = {{Verdict::kMismatch}}});
  EXPECT_THAT(run_warpdiff({"report", one_.root()}).output, HasSubstr("two lines [2J\n"));
}

TEST_F(Reports, DamagedEvidenceIsNamedAndItsBugStays) {
  one_.add(a_bug("wrong", {Verdict::kMismatch}, "13.0"));
  scratch_.write("one/findings/wrong/evidence.json", "{");
  const ProgramResult report = run_warpdiff({"report", one_.root(), "--html", scratch_ / "page.html"});
  EXPECT_EQ(report.exit_status, 0);
  EXPECT_THAT(report.errors, HasSubstr("evidence.json: damaged"));
  EXPECT_THAT(file_text(scratch_ / "page.html"), HasSubstr("\"title\":\"title of wrong\""));
}

TEST_F(Reports, ThePageReplacesNothingButAPlainFile) {
  for (const fs::path& file : {two_.root(), fs::path()}) {
    const ProgramResult report = run_warpdiff({"report", one_.root(), "--html", file});
    EXPECT_EQ(report.exit_status, 2);
    EXPECT_THAT(report.errors, HasSubstr("not a plain file"));
  }
  fs::create_symlink(scratch_.write("page.html", "old"), scratch_ / "link.html");
  EXPECT_EQ(run_warpdiff({"report", one_.root(), "--html", scratch_ / "link.html"}).exit_status, 0);
  EXPECT_THAT(file_text(scratch_ / "page.html"), HasSubstr("<!DOCTYPE html>"));
}

TEST_F(Reports, AFindingKeepsItsValuesAndBothBuildsListings) {
  const FakeGpu gpu("wrong build=optimised");
  const FakeNvrtc compiler("");
  Harness harness(
      Testbed{open_toolkit(FakeNvrtc::library()), 90, {&mode_named("G"), &mode_named("O3")}, Gpu{}}.fresh());
  Dossier finding = {a_bug("mismatch-1", {Verdict::kMismatch}, "13.0")};
  finding.explanation = {"optimiser", {{"G", "-G", Verdict::kAgree}, {"O3", "", Verdict::kMismatch}}};
  finding.original = finding.reduced = parse(quiet_program(), "quiet");
  file_finding(finding, {}, harness, scratch_ / "bug");
  const Evidence evidence = read_evidence(scratch_ / "bug");
  EXPECT_THAT(evidence.differences.builds, ElementsAre("G", "O3"));
  const WrongOutput& wrong = evidence.differences.first.at(0);
  EXPECT_THAT(wrong.actual, ElementsAre(wrong.expected, Not(wrong.expected)));
  EXPECT_EQ(evidence.passing.build, "G");
  EXPECT_THAT(evidence.passing.ptx, AllOf(HasSubstr(", debug"), HasSubstr("ret;"), Not(HasSubstr(".debug_"))));
  EXPECT_EQ(evidence.failing.build, "O3");
  EXPECT_THAT(evidence.failing.ptx, AllOf(Not(HasSubstr("debug")), HasSubstr("ret;")));

  finding.cured = with_workaround(finding.reduced,
                                  {{.labels = {"and.u32"}, .operands = {{.labels = {"add.u32"}, .is_cut = true}}}});
  file_finding(finding, {}, harness, scratch_ / "cured");
  const Evidence cured = read_evidence(scratch_ / "cured");
  EXPECT_EQ(cured.passing.build, "O3");
  EXPECT_THAT(cured.workaround_diff(), AllOf(HasSubstr("opaque"), Not(HasSubstr("warpdiff launch"))));
  EXPECT_THAT(file_text(scratch_ / "cured/report.md"),
              AllOf(ContainsRegex("\n-  out.0. = .*\n\\+  out.0. = opaque"), HasSubstr("O3 with the workaround"),
                    HasSubstr("\n+  prmt.b32")));
}

TEST(ShellWord, ComesThroughAShellUnchanged) {
  for (const std::string word : {"", "plain/path-1.x", "it's \"$HOME\" `id` \\ *\n~;"}) {
    const std::string script = "set -- " + shell_word(word) + "; printf '%s:%s' $# \"$1\"";
    EXPECT_EQ(run_program({"sh", "-c", script}, ".", std::chrono::minutes(1)).output, "1:" + word);
  }
}

}  // namespace
}  // namespace warpdiff
