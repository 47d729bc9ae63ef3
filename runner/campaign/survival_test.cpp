#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "corpus/stopwatch.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/held_hits.h"
#include "corpus/store/json_forms.h"
#include "generator/rng.h"
#include "reports/shell.h"
#include "reports/summary.h"
#include "runner/testing/campaigns.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using Words = std::vector<std::string>;

// Written by version 0.1.0: three programs from seed 40, one finding of the next bug, and a pending hit of it.
constexpr const char* kSingleRunCampaign = "runner/campaign/testdata/single-run";
constexpr const char* kNoInlineBug = "internal-error marker=__noinline__";

Words announced_folders(const std::string& errors) {
  Words folders;
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("found ") && std::getline(lines, line)) folders.push_back(line.substr(2));
  }
  return folders;
}

class Survival : public testing::Test {
 protected:
  [[nodiscard]] Words fuzz(const Words& more) const {
    Words arguments = on_fake_compiler({"fuzz", root_, "--profile=arithmetic"});
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  [[nodiscard]] JsonRun fuzz_with(const std::string& script, const Words& more) const {
    const FakeNvrtc compiler(script);
    return JsonRun(fuzz(more));
  }

  [[nodiscard]] CampaignFolder folder() const {
    return CampaignFolder::open(root_, [](const std::string& warning) { ADD_FAILURE() << warning; });
  }

  void expect_every_file_to_parse() const {
    if (!CampaignFolder::is_campaign(root_)) return;
    for (auto entry = fs::recursive_directory_iterator(root_); entry != end(entry); ++entry) {
      const fs::path& path = entry->path();
      if (is_temporary(path)) entry.disable_recursion_pending();
      if (path.extension() == ".json") read_record(path, [](const nlohmann::json&) {});
      if (path.extension() == ".wd") read_program(path);
    }
    std::ignore = summarise(folder());
  }

  void expect_no_seed_tested_twice() const {
    std::set<uint64_t> seeds;
    for (RunRecord& run : folder().runs()) {
      for (Range range : run.tested["seed"]) {
        for (; range.count > 0; --range.count) EXPECT_TRUE(seeds.insert(range.first++).second);
      }
    }
  }

  ScratchFolder scratch_;
  fs::path root_ = scratch_ / "it's a \"campaign\" $HOME";
};

// Every compile fails, so that a run is little else than finding, reducing, filing and saving.
TEST_F(Survival, AHundredKillsLoseNoFindingAndLeaveNoProcess) {
  const FakeNvrtc compiler("internal-error");
  const Words arguments = {"--programs=1", "--seed=1", "--on-finding=sleep 0.02 & sleep 0.02; true"};
  const Stopwatch undisturbed;
  ASSERT_THAT(announced_folders(run_warpdiff(fuzz(arguments)).errors), SizeIs(1));
  const double whole_run = undisturbed.seconds();

  constexpr int kKillsAFolder = 5;
  for (uint64_t campaign = 0; campaign < 100 / kKillsAFolder; ++campaign) {
    SCOPED_TRACE(campaign);
    root_ = scratch_ / std::to_string(campaign);
    Words announced;
    double reach = whole_run;
    for (uint64_t attempt = 0, kills = 0; kills < kKillsAFolder; ++attempt) {
      const uint64_t draw = combine(campaign, attempt);
      Background run(fuzz(arguments));
      std::this_thread::sleep_for(std::chrono::duration<double>(reach * static_cast<double>(draw % 1000) / 1000));
      const std::vector<pid_t> workers = (draw >> 32) % 5 == 0 ? run.descendants() : std::vector<pid_t>();
      const bool has_killed_worker = !workers.empty() && kill(workers[draw % workers.size()], SIGKILL) == 0;
      const ProgramResult ending = run.finish(has_killed_worker ? 0 : SIGKILL);
      if (has_killed_worker || ending.signal == SIGKILL) {
        ++kills;
      } else {
        reach /= 2;  // It had ended, as it soon does once the bug is known.
      }
      ASSERT_TRUE(comes_true([&] { return run.descendants().empty(); }));
      std::ranges::copy(announced_folders(ending.errors), std::back_inserter(announced));
      for (const fs::path finding : announced) EXPECT_TRUE(is_finding_folder(finding) && exists(finding / "report.md"));
      expect_every_file_to_parse();
    }
    // Whatever the killed runs had met must come to light without being found again.
    const bool has_met_it = exists(root_ / "journal/000001") || count_unexamined_hits(root_) > 0;
    const JsonRun last(fuzz({has_met_it ? "--programs=0" : "--programs=1"}));
    EXPECT_THAT(last["findings"], SizeIs(1)) << last.errors;
    EXPECT_EQ(last["pending_hits"], 0);
    EXPECT_LE(announced.size() + announced_folders(last.errors).size(), 1);
    expect_no_seed_tested_twice();
  }
}

TEST_F(Survival, AKillEndsGrandchildrenToo) {
  const FakeNvrtc compiler("internal-error");
  const fs::path started = scratch_ / "started";
  Background run(
      fuzz({"--programs=1", "--seed=1", "--on-finding=sleep 999 & touch " + started.string() + "; wait; true"}));
  ASSERT_TRUE(comes_true([&] { return exists(started); }));
  EXPECT_GE(run.descendants().size(), 2);
  run.finish(SIGKILL);
  EXPECT_TRUE(comes_true([&] { return run.descendants().empty(); }));
}

TEST_F(Survival, ABugThatWasConfirmedButNotFiledIsFiledByTheNextRun) {
  const nlohmann::json findings = fuzz_with("crash", {"--programs=1", "--seed=1"})["findings"];
  remove_all(root_ / "findings");
  const JsonRun next = fuzz_with("crash", {"--programs=0"});
  EXPECT_THAT(announced_folders(next.errors), SizeIs(1));
  EXPECT_EQ(next["findings"], findings);
  EXPECT_TRUE(exists(root_ / findings[0].at("folder").get<fs::path>() / kBugRecordFile));
}

// The first compile fails, and all of the reduction's would never end.
TEST_F(Survival, ASignalInTheMiddleOfAReductionKeepsItsHit) {
  const fs::path stuck = scratch_ / "stuck";
  const FakeNvrtc compiler(fmt::format("hang exists={0}; internal-error once={0}", stuck.string()));
  Background run(fuzz({"--programs=1", "--seed=1"}));
  ASSERT_TRUE(comes_true([&] { return exists(stuck) && folder().count_pending() == 1; }));
  const ProgramResult ending = run.finish(SIGTERM);
  EXPECT_EQ(ending.exit_status, 0) << ending.errors;
  EXPECT_THAT(run.descendants(), IsEmpty());
  EXPECT_THAT(entries_of(root_ / "pending"), SizeIs(1));
  EXPECT_THAT(fuzz_with("internal-error", {"--programs=0"})["findings"], SizeIs(1));
}

TEST_F(Survival, AFolderOfTheSingleRunLayoutResumesWhole) {
  copy(kSingleRunCampaign, root_, fs::copy_options::recursive);
  const JsonRun before({"report", root_});
  EXPECT_EQ(before["pending_hits"], 1);
  const JsonRun run = fuzz_with(kNoInlineBug, {"--programs=2"});
  EXPECT_THAT(run.errors, AllOf(HasSubstr("from seed 43\n"), HasSubstr("1 still present"), Not(HasSubstr("skipped"))));
  EXPECT_EQ(run["programs"], 5);
  EXPECT_GT(run["seconds"], before["seconds"]);
  EXPECT_EQ(run["pending_hits"], 0);
  ASSERT_THAT(run["findings"], SizeIs(1));
  EXPECT_EQ(run["findings"][0].at("hits"), 2);
}

TEST_F(Survival, TheSameSeedAgainOrLostCountersRepeatNothing) {
  for (int run = 0; run < 2; ++run) std::ignore = fuzz_with("", {"--programs=1", "--seed=7"});
  remove_all(root_ / "positions");
  EXPECT_THAT(fuzz_with("", {"--programs=1"}).errors, HasSubstr("from seed 9\n"));
  EXPECT_THAT(fuzz_with("", {"--programs=1", "--seed=500"}).errors, HasSubstr("from seed 500\n"));
  expect_no_seed_tested_twice();
}

TEST_F(Survival, SeedsThatARunHasMovedAwayFromAreNotTestedAgain) {
  for (const char* seed : {"--seed=3", "--seed=5000", "--seed=3", "--seed=1"})
    std::ignore = fuzz_with("", {"--programs=3", seed});
  EXPECT_EQ(total(folder().tally().programs), 12);
  expect_no_seed_tested_twice();
}

TEST_F(Survival, AFolderThatIsRenamedEndsTheRunAndLeavesNoStump) {
  const FakeNvrtc compiler("");
  Background run(fuzz({"--time=100s"}));
  ASSERT_TRUE(comes_true([&] { return run.errors().find("fuzzing") != std::string::npos; }));
  const fs::path old = std::exchange(root_, scratch_ / "renamed");
  rename(old, root_);
  const ProgramResult ending = run.finish();
  EXPECT_EQ(ending.exit_status, 3);
  EXPECT_THAT(ending.errors, HasSubstr(old.string() + " was moved or removed"));
  EXPECT_FALSE(exists(old));
  EXPECT_EQ(fuzz_with("", {"--programs=1"}).exit_status, 0);
}

TEST_F(Survival, AHangUpOrAClosedPipeEndsTheRunInGoodOrder) {
  const FakeNvrtc compiler("");
  for (const int signal : {SIGHUP, SIGPIPE}) {
    Background run(fuzz({"--time=100s"}));
    ASSERT_TRUE(comes_true([&] { return run.errors().find("fuzzing") != std::string::npos; }));
    kill(run.pid(), signal);
    const ProgramResult ending = run.finish(signal);
    EXPECT_EQ(ending.exit_status, 0);
    EXPECT_THAT(ending.output, HasSubstr("No findings"));
    EXPECT_TRUE(folder().runs().back().has_ended);
  }
}

TEST_F(Survival, AMissingTemporaryFolderIsNamedBeforeAnyWork) {
  const FakeNvrtc compiler("internal-error");
  const ScopedVariable temporary("TMPDIR", scratch_ / "missing");
  for (const Words& arguments : {fuzz({"--programs=1"}), on_fake_compiler({"reduce", "1", "-o", root_})}) {
    const ProgramResult ending = run_warpdiff(arguments);
    EXPECT_EQ(ending.exit_status, 3);
    EXPECT_THAT(ending.errors, AllOf(HasSubstr("TMPDIR"), HasSubstr(scratch_ / "missing")));
    EXPECT_FALSE(exists(root_));
  }
}

TEST_F(Survival, ARunInWhichNothingCompilesIsTheMachinesFailure) {
  const JsonRun run = fuzz_with("reject", {"--programs=2"});
  EXPECT_EQ(run.exit_status, 3);
  EXPECT_THAT(run.errors, HasSubstr("none of 2 programs could be built"));
  EXPECT_THAT(entries_of(root_ / "invalid"), SizeIs(2));
}

TEST(RunRecords, OneFromTheFarFutureIsNotRunning) {
  RunRecord run = new_run({}, 1);
  EXPECT_TRUE(is_running(run));
  run.last_heard += 3600;
  EXPECT_FALSE(is_running(run));
}

TEST_F(Survival, AnotherSettingKnowsAMovedCrashAndSaysWhatIsFixed) {
  const std::string id = fuzz_with("crash", {"--programs=1", "--seed=1"})["findings"][0].at("id");
  const JsonRun moved = fuzz_with("crash-elsewhere", {"--programs=1", "--arch=sm_80"});
  ASSERT_THAT(moved["findings"], SizeIs(1));
  EXPECT_EQ(moved["findings"][0].at("hits"), 2);
  EXPECT_THAT(fuzz_with("", {"--programs=0", "--arch=sm_75"}).errors,
              AllOf(HasSubstr(id + " does not fail here: it is fixed in"), HasSubstr("sm_75")));
  const auto seen = [](int arch, Standing standing) {
    return testing::FieldsAre(testing::Field(&Setting::arch, arch), standing);
  };
  EXPECT_THAT(summarise(folder()).findings.at(0).standings,
              ElementsAre(seen(90, Standing::kPresent), seen(80, Standing::kPresent), seen(75, Standing::kFixed)));
}

TEST_F(Survival, ACrashThatTurnsIntoAnErrorIsStillPresent) {
  const nlohmann::json finding = fuzz_with("crash", {"--programs=1", "--seed=1"})["findings"][0];
  const JsonRun later = fuzz_with("internal-error", {"--programs=1"});
  EXPECT_THAT(later.errors, AllOf(HasSubstr("1 still present"), Not(HasSubstr("fixed"))));
  ASSERT_THAT(later["findings"], SizeIs(1));
  const FakeNvrtc compiler("internal-error");
  const std::string place = root_ / finding.at("folder").get<fs::path>();
  EXPECT_EQ(JsonRun(on_fake_compiler({"replay", place}))["standing"], "present");
}

TEST_F(Survival, AFullDiskEndsTheRunAndLeavesTheFolderIntact) {
  const FakeNvrtc compiler("internal-error");
  // This seed's program alone is larger than a file may be.
  Words command = fuzz({"--programs=1", "--seed=2"});
  command.insert(command.begin(), {"prlimit", "--fsize=3000", built_file("warpdiff")});
  const ProgramResult full = run_program(command, ".", std::chrono::minutes(2));
  EXPECT_EQ(full.exit_status, 3);
  EXPECT_THAT(full.output, AllOf(HasSubstr("File too large; the campaign is intact"), Not(HasSubstr("found "))));
  expect_every_file_to_parse();
  EXPECT_THAT(JsonRun(fuzz({"--programs=1"}))["findings"], SizeIs(1));
}

TEST_F(Survival, ABatchThatRunsOutOfMemoryIsSkippedUnlessAllDo) {
  const std::string twice = fmt::format("out-of-memory once={0}/1; out-of-memory once={0}/2", scratch_.path().string());
  const JsonRun run = fuzz_with(twice, {"--programs=49", "--seed=1"});
  EXPECT_EQ(run.exit_status, 0) << run.errors;
  EXPECT_EQ(run["programs"], 1);
  EXPECT_EQ(run["hits"], 0);
  EXPECT_EQ(count_of(folder().tally().health, "batches or hits skipped for lack of memory"), 1);
  const JsonRun starved = fuzz_with("out-of-memory", {"--programs=1", "--seed=1"});
  EXPECT_EQ(starved.exit_status, 3);
  EXPECT_THAT(starved.errors, HasSubstr("out of memory"));
}

TEST_F(Survival, OnFindingGetsEachNewFolderAsAnArgumentAndCannotSpoilTheRun) {
  const fs::path log = scratch_ / "log";
  const std::string command = fmt::format(
      "--on-finding=tell() {{ ls \"$1/report.md\" >>{}; echo noise; exit 9; }}; tell", shell_word(log.string()));
  const JsonRun run = fuzz_with("crash", {"--programs=2", "--seed=1", command});
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_THAT(run.lines, SizeIs(1));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("noise\n"), HasSubstr("exit status 9")));
  std::ignore = fuzz_with("crash", {"--programs=1", command});
  EXPECT_EQ(file_text(log), (root_ / run["findings"][0].at("folder").get<fs::path>() / "report.md\n").string());
  EXPECT_THAT(file_text(root_ / "report.html"), HasSubstr(run["findings"][0].at("id").get<std::string>()));
}

}  // namespace
}  // namespace warpdiff
