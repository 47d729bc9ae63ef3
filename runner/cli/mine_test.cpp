#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/journal.h"
#include "generator/text/text.h"
#include "runner/testing/command.h"
#include "runner/testing/quiet_program.h"
#include "runner/testing/suites.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Program storing(const std::string& expression) {
  return parse(fmt::format("warpdiff 1\nlaunch blocks(4) threads(64)\nrow const u32 in[2] = seed 1\nrow u32 out[1]\n"
                           "kernel {{\n  out[0] = {}\n}}\n",
                           expression),
               "program");
}

class Suites : public testing::Test {
 protected:
  void store_quiet(const std::string& id, const std::string& mark) {
    store_finding(campaign_, id, Verdict::kMismatch, parse(quiet_program(mark), "quiet"));
  }
  // Stores a second finding, and links it to the first.
  void store_alias(const std::string& id, const std::string& mark, const std::string& of) {
    store_quiet(id, mark);
    const auto case_of = [&](const std::string& name) {
      return read_announcement(campaign_ / "findings" / name).case_id;
    };
    JournalEntry entry;
    entry.news.add(Link{case_of(id), case_of(of)});
    ASSERT_TRUE(Journal(CampaignFolder::open(campaign_, {})).add(entry));
  }
  JsonRun run(Words arguments, const Words& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    arguments.emplace_back("--jobs=1");
    return JsonRun(std::move(arguments));
  }
  JsonRun mine(const Words& more = {}) { return run({"mine", campaign_, "-o", suite_}, more); }
  JsonRun replay(const Words& more = {}) { return run({"replay", suite_}, more); }

  static Words results_of(const JsonRun& run) {
    Words results;
    for (const nlohmann::json& line : run.lines) results.push_back(line.at("result"));
    return results;
  }
  void edit(const fs::path& file, const std::string& from, const std::string& to) {
    std::string text = file_text(file);
    write_file(file, text.replace(text.find(from), from.size(), to));
  }

  ScratchFolder scratch_;
  const fs::path campaign_ = scratch_ / "campaign";
  const fs::path suite_ = scratch_ / "a suite";
  const fs::path list_ = suite_ / "expected-failures" / (test_toolkit().name() + ".txt");
};

TEST_F(Suites, MiningAgainAddsOnlyNewBugsAndKeepsEditsAndDeletions) {
  for (const char* id : {"deleted", "edited"}) store_quiet(id, std::string("mark_") + id);
  EXPECT_EQ(mine()["new_bug_tests"], 2);
  fs::remove(suite_ / "tests/deleted.cu");
  for (const fs::path& file : {suite_ / "tests/edited.cu", suite_ / "check.h", list_}) write_file(file, "# Mine.\n");

  store_quiet("new", "plain");
  fs::copy(campaign_, scratch_ / "twin", fs::copy_options::recursive);
  const JsonRun again = mine({scratch_ / "twin"});
  EXPECT_EQ(again.exit_status, 0);
  EXPECT_EQ(again["new_bug_tests"], 1);
  EXPECT_THAT(entries_of(suite_ / "tests"), ElementsAre(suite_ / "tests/edited.cu", suite_ / "tests/new.cu"));
  EXPECT_EQ(file_text(suite_ / "tests/edited.cu") + file_text(suite_ / "check.h"), "# Mine.\n# Mine.\n");
  EXPECT_EQ(file_text(list_), "# Mine.\nnew\n");
}

TEST_F(Suites, SelectsByVerdictFeatureAndCount) {
  store_quiet("table", "plain");
  store_finding(campaign_, "hang-1", Verdict::kHang, storing("in[0]"));
  store_finding(campaign_, "hang-2", Verdict::kHang, storing("in[1]"));
  EXPECT_EQ(mine({"--verdict=fault"})["tests"], 0);
  EXPECT_EQ(mine({"--features=-tables", "--count=1"})["tests"], 1);
  EXPECT_EQ(mine({"--features=-tables", "--count=1"})["new_bug_tests"], 0);
  EXPECT_EQ(mine({"--features=+tables"})["tests"], 2);
  EXPECT_THAT(entries_of(suite_ / "tests"), ElementsAre(suite_ / "tests/hang-1.cu", suite_ / "tests/table.cu"));
  EXPECT_EQ(mine({"--verdict=flaky"}).exit_status, 2);
}

TEST_F(Suites, RefusesOtherFoldersAndNewerFormatsUntouched) {
  store_quiet("bug", "plain");
  write_file(suite_ / "notes.txt", "mine");
  EXPECT_THAT(mine().errors, HasSubstr("not a suite"));
  write_file(suite_ / "suite.json", R"({"format": 99})");
  for (const JsonRun& refused : {mine(), replay()}) {
    EXPECT_EQ(refused.exit_status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("newer warpdiff"));
  }
  EXPECT_EQ(entries_of(suite_).size(), 2);
  EXPECT_EQ(run({"replay", "7", "--junit", scratch_ / "x.xml"}, {}).exit_status, 2);
}

TEST_F(Suites, KeepsTheCorpussFeaturesInFewerProgramsAndSaysThatNoneRan) {
  const FakeGpu none("no-device");
  store_corpus(campaign_, std::array{storing("mul.u32(in[0], in[1])"), storing("mul.u32(in[1], in[0])"),
                                     storing("xor.u32(in[0], in[1])")});
  const JsonRun first = mine({"--effort=2"});
  EXPECT_EQ(first["corpus_programs"], 3);
  EXPECT_EQ(first["passing_tests"], 2);
  EXPECT_GT(first["features"], 10);
  EXPECT_EQ(first["features_kept"], first["features"]);
  EXPECT_EQ(first["executed"], false);
  EXPECT_THAT(results_of(replay()), ElementsAre("skipped", "skipped"));

  fs::remove(entries_of(suite_ / "tests").front());
  const JsonRun second = mine();
  EXPECT_EQ(second["new_passing_tests"], 0);
  EXPECT_LT(second["features_kept"], second["features"]);
}

TEST_F(Suites, AProgramThatFailsOnTheGpuBecomesNoPassingTest) {
  const FakeGpu idle;
  store_corpus(campaign_, std::array{storing("mul.u32(in[0], in[1])"), parse(quiet_program(), "quiet")});
  const JsonRun mined = mine({"--effort=0"});
  EXPECT_EQ(mined["executed"], true);
  EXPECT_LT(mined["features_kept"], mined["features"]);
  EXPECT_THAT(results_of(replay()), ElementsAre("passed"));
}

TEST_F(Suites, ReplayTellsKnownFromNewAndFixedAndRecordsThem) {
  for (const char* id : {"fixed", "known", "new", "passed"}) store_quiet(id, std::string("mark_") + id);
  mine();
  write_file(list_, "fixed\nknown  # Reported.\n");
  const FakeGpu gpu("wrong marker=mark_known; fault marker=mark_new");
  const JsonRun first = replay({"--junit", scratch_ / "results.xml", "--record", "--expect-failures"});
  EXPECT_EQ(first.exit_status, 1);
  EXPECT_THAT(results_of(first), ElementsAre("now fixed", "known failure", "new failure", "passed"));
  EXPECT_EQ(first.lines.at(2).at("verdict"), "fault");
  EXPECT_THAT(file_text(scratch_ / "results.xml"), AllOf(HasSubstr(R"(tests="4" failures="1" errors="0" skipped="1")"),
                                                         HasSubstr("out[0]: expected 0x00000000, got 0x00000001")));
  EXPECT_EQ(file_text(list_), "known  # Reported.\nnew\n");

  fs::rename(list_, list_.parent_path() / "11.8.txt");  // An older toolkit's list serves in place of its own.
  EXPECT_EQ(replay({"--expect-failures"}).exit_status, 0);
  EXPECT_EQ(run({"replay", suite_ / "tests/known.cu"}, {}).exit_status, 1);
}

TEST_F(Suites, ReplayTakesTheDefaultBuildsSpeltOutButNoOthers) {
  store_quiet("bug", "mark_bug");
  mine();
  const FakeGpu gpu("wrong marker=mark_bug");
  EXPECT_THAT(results_of(replay({"--builds=G,O3"})), ElementsAre("known failure"));
  const JsonRun other = replay({"--builds=O3"});
  EXPECT_EQ(other.exit_status, 2);
  EXPECT_THAT(other.errors, HasSubstr("name their own flags"));
}

TEST_F(Suites, ABugIsFixedOnlyOnceAllItsCasesPass) {
  store_quiet("bug", "mark_first");
  mine();
  store_alias("same", "mark_second", "bug");
  EXPECT_EQ(mine()["bug_tests"], 1);
  for (const auto& [script, result] : {std::pair("wrong marker=mark_second", "known failure"), {"", "now fixed"}}) {
    const FakeGpu gpu(script);
    EXPECT_THAT(results_of(replay()), ElementsAre(result));
  }
}

TEST_F(Suites, ReplayRunsTheTestsAsEdited) {
  for (const char* id : {"code", "main", "needs", "table"}) store_quiet(id, std::string("mark_") + id);
  mine();
  fs::remove(list_);
  edit(suite_ / "tests/code.cu", "__global__", "__glob__");
  edit(suite_ / "tests/main.cu", "return test", "puts(\"\"); return test");
  edit(suite_ / "tests/needs.cu", "// Flags", "// Needs: sm_100\n// Flags");
  edit(suite_ / "tests/table.cu", "/* expected */ {}", "{7}");
  const FakeGpu gpu;
  const JsonRun edited = replay();
  EXPECT_EQ(edited.exit_status, 2);
  EXPECT_THAT(results_of(edited), ElementsAre("invalid", "invalid", "skipped", "new failure"));
}

TEST_F(Suites, BuildsAndRunsWithCMakeAlone) {
  SKIP_UNLESS_NVRTC_13_0();
  SKIP_WITHOUT_CMAKE_AND_NVCC();
  store_finding(campaign_, "crash", Verdict::kCompilerCrash,
                read_program("runner/testdata/known-bugs/two_entry_loop_crash.wd"), "repro_nvrtc.cpp");
  store_quiet("value", "plain");
  store_alias("value-too", "mark_second", "value");
  mine();
  const fs::path build = scratch_ / "its build";
  build_suite(suite_, build, "-DCMAKE_CUDA_ARCHITECTURES=90");
  const auto ctest_with = [&](const std::string& script) {
    const FakeGpu gpu(script);
    return run_ctest(build).output;
  };
  EXPECT_THAT(ctest_with("no-device"), AllOf(HasSubstr("crash (Failed)"), HasSubstr("value (Skipped)")));
  EXPECT_THAT(ctest_with(""), ContainsRegex("value [ .]*Passed"));
  EXPECT_THAT(ctest_with("wrong"), AllOf(HasSubstr("value (Failed)"), HasSubstr("out[0]: expected 0, got 0x1")));
  EXPECT_THAT(ctest_with("wrong marker=mark_second"), HasSubstr("value (Failed)"));
  EXPECT_THAT(ctest_with("underrun"), HasSubstr("wrote just outside"));

  build_suite(suite_, build, "-DEXPECT_FAILURES=ON");
  EXPECT_THAT(ctest_with(""),
              AllOf(ContainsRegex("crash [ .]*Passed"), HasSubstr("NOW FIXED"), HasSubstr("value (Failed)")));
  EXPECT_THAT(ctest_with("fault"), Not(HasSubstr("Failed")));
}

}  // namespace
}  // namespace warpdiff
