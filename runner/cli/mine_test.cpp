#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/auxv.h>

#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/journal.h"
#include "generator/text/text.h"
#include "runner/testing/command.h"
#include "runner/testing/made_up_campaign.h"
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

  const FakeGpu no_gpu_{"no-device"};  // A real one would pass the made-up bugs.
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

  EXPECT_THAT(ctest_with("no-device"), Not(HasSubstr("Failed")));
  build_suite(suite_, build, "-DREQUIRE_GPU=ON");
  EXPECT_THAT(ctest_with("no-device"), AllOf(ContainsRegex("crash [ .]*Passed"), HasSubstr("value (Failed)"),
                                             HasSubstr("REQUIRE_GPU is on: no GPU")));
  EXPECT_THAT(ctest_with("fault"), Not(HasSubstr("Failed")));

  // Without its cache the loader knows nothing of the toolkit, as with one that was merely unpacked.
  Dl_info loader = {};
  dladdr(std::bit_cast<void*>(getauxval(AT_BASE)), &loader);
  const ScopedVariable no_path("LD_LIBRARY_PATH", "");
  const ProgramResult compiled = run_program({loader.dli_fname, "--inhibit-cache", build / "compile_with_nvrtc",
                                              suite_ / "tests/value.cu", build / "value.cubin", "-arch=sm_90"},
                                             build, std::chrono::minutes(1));
  EXPECT_TRUE(compiled.succeeded()) << compiled.output;
}

TEST_F(Suites, ATestForASpecificArchitectureSkipsOnThePlainOne) {
  SKIP_WITHOUT_CMAKE_AND_NVCC();
  store_quiet("bug", "plain");
  mine();
  edit(suite_ / "tests/bug.cu", "// Flags", "// Needs: sm_90a\n// Flags");
  const FakeGpu gpu;
  for (const std::string arch : {"90", "90a"}) {
    EXPECT_THAT(results_of(replay({"--arch=sm_" + arch})), ElementsAre(arch == "90" ? "skipped" : "now fixed"));
    build_suite(suite_, scratch_ / "build", "-DCMAKE_CUDA_ARCHITECTURES=" + arch);
    EXPECT_THAT(run_ctest(scratch_ / "build").output, HasSubstr(arch == "90" ? "bug (Skipped)" : " Passed"));
  }
}

TEST_F(Suites, ReplayCanBeToldToFailWithoutAGpu) {
  store_quiet("bug", "plain");
  mine();
  EXPECT_EQ(replay().exit_status, 0);
  const JsonRun refused = replay({"--require-gpu"});
  EXPECT_EQ(refused.exit_status, 3);
  EXPECT_THAT(refused.errors, HasSubstr("--require-gpu: there is no GPU"));
  EXPECT_EQ(replay({"--require-gpu", "--compile-only"}).exit_status, 2);
  const FakeGpu gpu;
  EXPECT_THAT(results_of(replay({"--require-gpu"})), ElementsAre("now fixed"));
}

TEST_F(Suites, AListTakesAByteOrderMarkAndFileNamesAndItsStrayLinesAreNamed) {
  for (const char* id : {"one", "two"}) store_quiet(id, std::string("mark_") + id);
  mine();
  write_file(list_, "\xEF\xBB\xBFone\r\n\r\n# Größer; [see \\\r\n  two.cu  # Reported.\rthree\r\n");
  const auto names_only_the_stray =
      AllOf(HasSubstr(".txt:5: no test is called three"), Not(ContainsRegex("txt:[1-4]")));
  const FakeGpu gpu("wrong");
  const JsonRun replayed = replay({"--expect-failures"});
  EXPECT_THAT(results_of(replayed), ElementsAre("known failure", "known failure"));
  EXPECT_THAT(replayed.errors, names_only_the_stray);

  SKIP_WITHOUT_CMAKE_AND_NVCC();
  EXPECT_THAT(build_suite(suite_, scratch_ / "build", "-DEXPECT_FAILURES=ON"), names_only_the_stray);
  EXPECT_TRUE(run_ctest(scratch_ / "build").succeeded());

  write_file(list_, std::string("\xFF\xFEo\0n\0e\0", 8));
  EXPECT_THAT(replay().errors, HasSubstr("is UTF-16"));
  EXPECT_THAT([&] { build_suite(suite_, scratch_ / "build", "-DEXPECT_FAILURES=ON"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("is UTF-16")));
}

// The test toolkit is the older. The newer is the scripted NVRTC, and gives 90 as its minor version.
class SuitesOfTwoToolkits : public Suites {
 protected:
  void SetUp() override { SKIP_UNLESS_NVRTC_13_0(); }

  static Case quiet_case(const std::string& mark) {
    return {parse(quiet_program(mark), "quiet"), {{Verdict::kMismatch}, "O3"}};
  }
  void expect_green_under_ctest() {
    SKIP_WITHOUT_CMAKE_AND_NVCC();
    build_suite(suite_, scratch_ / "build", "-DEXPECT_FAILURES=ON");
    const ProgramResult ctest = run_ctest(scratch_ / "build");
    EXPECT_TRUE(ctest.succeeded()) << ctest.output;
  }

  const Words newer_ = {"--toolkit", FakeNvrtc::library()};
  const Words both_ = {"--toolkit", test_toolkit().nvrtc, "--toolkit", FakeNvrtc::library(), "--effort=0"};
  const fs::path newer_list_ = suite_ / "expected-failures/13.90.txt";
};

TEST_F(SuitesOfTwoToolkits, EachListHoldsWhatFailsWithItsToolkit) {
  store_quiet("both", "mark_both");
  Dossier newer = {{.id = "newer", .failure = {{Verdict::kCompilerError}, "O3"}, .setting = {"13.90", 90}}};
  newer.reduced = quiet_case("mark_newer").program;
  store_finding(campaign_, newer);
  store_corpus(campaign_, std::array{quiet_case("mark_passing").program});
  const FakeNvrtc compiler("newer; internal-error marker=mark_newer; internal-error marker=mark_passing");
  const FakeGpu gpu("wrong marker=mark_both");
  const JsonRun mined = mine(both_);
  EXPECT_THAT(mined.errors,
              AllOf(HasSubstr("mined as a passing test, fails with NVRTC 13.90"), Not(HasSubstr("not tried"))));
  EXPECT_EQ(mined["toolkits"].at(1).at("tried"), 3);
  EXPECT_THAT(file_text(list_) + file_text(newer_list_), Not(HasSubstr("unsure")));
  EXPECT_THAT(results_of(replay()), ElementsAre("known failure", "passed", "passed"));
  EXPECT_THAT(results_of(replay(newer_)), ElementsAre("known failure", "known failure", "known failure"));
  expect_green_under_ctest();
}

TEST_F(SuitesOfTwoToolkits, FindsAnInstalledToolkitThatACampaignRanOn) {
  store_quiet("bug", "mark_bug");
  MadeUpCampaign(campaign_).add_run({"13.90", 90}, {});
  create_directories(scratch_ / "warpdiff/nvrtc-13.90");
  copy_file(FakeNvrtc::library(), scratch_ / "warpdiff/nvrtc-13.90/libnvrtc.so");
  const ScopedVariable cache("XDG_CACHE_HOME", scratch_.path());
  const FakeNvrtc compiler("newer");
  const FakeGpu gpu;
  EXPECT_EQ(mine()["toolkits"].at(1).at("tried"), 1);
  EXPECT_THAT(results_of(replay(newer_)), ElementsAre("passed"));
}

TEST_F(SuitesOfTwoToolkits, WhatCannotBeTriedIsSaidAndAGuessIsMarkedUntilItIsRecorded) {
  for (const char* id : {"fixed", "seen", "unknown"}) store_quiet(id, std::string("mark_") + id);
  store_case(campaign_, "fixed", quiet_case("mark_fixed"), {{"13.90", Verdict::kAgree}});
  store_case(campaign_, "seen", quiet_case("mark_seen"), {{"13.90", Verdict::kMismatch}});
  const JsonRun mined = mine();
  EXPECT_EQ(mined.exit_status, 0);
  EXPECT_THAT(mined.errors, HasSubstr("13.90 for sm_90:\n  fixed and 2 more: that toolkit was not found"));
  EXPECT_THAT(mined.errors, HasSubstr("13.0 for sm_90:\n  fixed and 2 more: it compiles; nothing was executed"));
  EXPECT_EQ(mined["toolkits"].at(1).at("unsure").size(), 1);
  EXPECT_THAT(file_text(newer_list_), HasSubstr(".\nseen\nunknown  # unsure: a guess"));

  const FakeNvrtc compiler("newer");
  const FakeGpu gpu("wrong marker=mark_seen; wrong marker=mark_unknown");
  EXPECT_EQ(replay({"--toolkit", FakeNvrtc::library(), "--record", "--expect-failures"}).exit_status, 0);
  EXPECT_THAT(file_text(newer_list_), testing::EndsWith(".\nseen\nunknown\n"));
}

TEST_F(SuitesOfTwoToolkits, ATestThatDoesNotAlwaysShowItsBugIsUnsureAndMayPass) {
  SKIP_WITHOUT_CMAKE_AND_NVCC();
  store_quiet("nvrtc-only", "mark_bug");
  store_quiet("passes", "plain");
  const FakeNvrtc compiler("internal-error marker=mark_bug");
  const FakeGpu gpu;
  // The scripted NVRTC, beside the real nvcc.
  create_directories(scratch_ / "toolkit/bin");
  copy_file(FakeNvrtc::library(), scratch_ / "toolkit/libnvrtc.so");
  permissions(
      scratch_.write("toolkit/bin/nvcc", "#!/bin/sh\nexec " + test_toolkit().tool("nvcc")->string() + " \"$@\"\n"),
      fs::perms::owner_all);
  mine({"--toolkit", scratch_ / "toolkit"});
  EXPECT_THAT(file_text(list_), AllOf(HasSubstr("nvrtc-only  # unsure: it fails through NVRTC, but not nvcc"),
                                      HasSubstr("passes  # unsure: a campaign saw its bug")));
  expect_green_under_ctest();
}

TEST_F(SuitesOfTwoToolkits, KeepsEveryInputThatAToolkitWasSeenToFailOn) {
  const auto fed = [](const std::string& input) {
    Case one = quiet_case("mark_aaaa");
    const auto is_text = [](const Variable& global) { return global.name == "text"; };
    const Case other = quiet_case(input);
    *std::ranges::find_if(one.program.globals, is_text) = *std::ranges::find_if(other.program.globals, is_text);
    return one;
  };
  store_quiet("bug", "mark_aaaa");
  Case same_kernel = fed("all_input");
  same_kernel.witness = fed("cut_input").program;
  store_case(campaign_, "bug", same_kernel, {{"13.90", Verdict::kMismatch}, {"13.0", Verdict::kMismatch}});
  for (const auto& [script, cases] : {std::pair("wrong input=cut_input", 1), {"wrong input=all_input", 2}}) {
    remove_all(suite_);
    const FakeNvrtc compiler("newer");
    const FakeGpu gpu(script);
    mine(both_);
    EXPECT_EQ(entries_of(suite_ / "cases").size(), cases);
    EXPECT_THAT(results_of(replay()), ElementsAre("known failure")) << script;
    expect_green_under_ctest();
  }
  remove_all(suite_);
  mine();
  EXPECT_EQ(entries_of(suite_ / "cases").size(), 2) << "without a GPU, none can be spared";
}

TEST_F(SuitesOfTwoToolkits, MiningAgainLeavesAnEarlierTestsFailureNew) {
  for (const char* id : {"known", "regressed"}) store_quiet(id, std::string("mark_") + id);
  mine();
  write_file(list_, "known\n");
  store_quiet("later", "mark_later");
  const FakeNvrtc compiler("newer");
  const FakeGpu gpu("wrong");
  mine(both_);
  for (const Words& toolkit : {Words(), newer_}) {
    EXPECT_THAT(results_of(replay(toolkit)), ElementsAre("known failure", "known failure", "new failure"));
  }

  // The suite's own lists say which toolkits to try, and a case that is new to a test lists it.
  store_case(campaign_, "regressed", quiet_case("mark_case"), {{"13.0", Verdict::kMismatch}});
  const JsonRun again = mine();
  EXPECT_THAT(again.errors, AllOf(HasSubstr("regressed, an earlier test, fails with NVRTC 13.0"),
                                  HasSubstr("not tried with NVRTC 13.90")));
  EXPECT_THAT(results_of(replay(newer_)), ElementsAre("known failure", "known failure", "new failure"));
}

}  // namespace
}  // namespace warpdiff
