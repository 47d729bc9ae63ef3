#include <gmock/gmock.h>

#include <barrier>
#include <csignal>
#include <thread>

#include "corpus/store/files.h"
#include "corpus/store/held_hits.h"
#include "corpus/store/position_pool.h"
#include "generator/rng.h"
#include "generator/text/text.h"
#include "runner/campaign/campaign_triage.h"
#include "runner/testing/campaigns.h"
#include "runner/testing/quiet_program.h"

// Many runs in one folder. Threads stand in for machines where the classes share nothing but files.
namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int kRuns = 4;

void all_at_once(const std::function<void(int run)>& work) {
  std::barrier start(kRuns);
  std::array<std::jthread, kRuns> threads;
  for (int run = 0; run < kRuns; ++run) {
    threads[run] = std::jthread([&, run] {
      start.arrive_and_wait();
      work(run);
    });
  }
}

CampaignFolder campaign_in(const fs::path& root) {
  return CampaignFolder::open_or_create(root, [](const std::string& warning) { ADD_FAILURE() << warning; });
}

Hit crash_hit(const std::string& origin) {
  return {specimen_of(parse(quiet_program(), origin)).value(), {{Verdict::kCompilerCrash, "here"}, "O3"}, origin};
}

bool any_failure(const Failure&) { return true; }

class Sharing : public testing::Test {
 protected:
  RunRecord running(const std::string& toolkit = "13.0") {
    RunRecord run = new_run({toolkit, 90}, 1);
    folder_.save(run);
    return run;
  }

  ScratchFolder scratch_;
  CampaignFolder folder_ = campaign_in(scratch_ / "campaign");
};

TEST_F(Sharing, RunsThatMakeTheFolderAtOnceAllSucceed) {
  for (int round = 0; round < 10; ++round) {
    all_at_once([&](int) { EXPECT_NO_THROW(campaign_in(scratch_ / std::to_string(round) / "new")); });
  }
  scratch_.write("killed/.campaign.json.0123abcd", "{");
  EXPECT_NO_THROW(campaign_in(scratch_ / "killed"));
}

TEST_F(Sharing, EveryPositionIsGivenOnceAndThePoolStaysSmall) {
  std::array<std::vector<uint64_t>, kRuns> used;
  all_at_once([&](int run) {
    const PositionPool pool(scratch_ / "pool", 1000);
    pool.move_to(1000);
    for (uint64_t round = 0; round < 100; ++round) {
      const Range range = pool.take(5);
      const uint64_t count = combine(run, round) % (range.count + 1);
      for (uint64_t offset = 0; offset < count; ++offset) used[run].push_back(range.first + offset);
      pool.give_back({range.first + count, range.count - count});
    }
  });
  EXPECT_THAT(entries_of(scratch_ / "pool"), SizeIs(1));
  EXPECT_LE(entries_of(scratch_ / "pool.spare").size(), kRuns);

  std::multiset<uint64_t> all;
  for (const std::vector<uint64_t>& positions : used) all.insert(positions.begin(), positions.end());
  const PositionPool pool(scratch_ / "pool", 0);
  while (!entries_of(scratch_ / "pool.spare").empty()) {
    for (Range spare = pool.take(1); spare.count > 0; --spare.count) all.insert(spare.first++);
  }
  ASSERT_EQ(all.size(), pool.next() - 1000);
  for (uint64_t position = 1000; position < pool.next(); ++position) ASSERT_EQ(all.count(position), 1) << position;
}

TEST_F(Sharing, APoolMovesOnlyToAPositionThatItHasNotGiven) {
  const PositionPool pool(scratch_ / "pool", UINT64_MAX - 4);
  EXPECT_EQ(pool.take(10), (Range{UINT64_MAX - 4, 10}));
  pool.move_to(UINT64_MAX - 4);
  pool.move_to(2);
  EXPECT_EQ(pool.take(10), (Range{5, 10}));
  pool.give_back({2, 1});
  pool.move_to(500);
  EXPECT_EQ(pool.take(10), (Range{500, 10}));
  scratch_.write("pool/500+3", "");  // From an older copy.
  EXPECT_EQ(pool.take(10), (Range{510, 10}));
  pool.move_to(UINT64_MAX - 6);
  EXPECT_EQ(pool.take(10), (Range{UINT64_MAX - 6, 2}));
  EXPECT_EQ(pool.take(1000), (Range{15, 485}));
  EXPECT_EQ(pool.next(), 520);
}

TEST_F(Sharing, TheHitsOfADeadRunAreAdoptedOnceAndInTheirOwnSetting) {
  RunRecord first = running();
  const HeldHits held(folder_, first);
  for (int seed = 0; seed < 12; ++seed) held.hold(crash_hit("seed " + std::to_string(seed)));
  EXPECT_THAT(HeldHits(folder_, running()).adopt(99, any_failure), IsEmpty());

  first.host = "elsewhere";
  first.last_heard -= 3600;
  folder_.save(first);
  EXPECT_THAT(HeldHits(folder_, running("12.9")).adopt(99, any_failure), IsEmpty());
  std::atomic<size_t> adopted = 0;
  all_at_once([&](int) { adopted += HeldHits(folder_, running()).adopt(99, any_failure).size(); });
  EXPECT_EQ(adopted, 12);
  EXPECT_EQ(folder_.count_pending(), 12);
}

TEST_F(Sharing, OldTemporaryFilesAreRemovedAndNothingElse) {
  const fs::path old_draft = scratch_.write("campaign/findings/.crash.0123abcd/report.md", "").parent_path();
  const fs::path in_use = scratch_.write("campaign/runs/.run.json.0123abcd", "");
  const fs::path users = scratch_.write("campaign/.gitignore", "");
  for (const fs::path& path : {old_draft, users}) last_write_time(path, last_write_time(path) - std::chrono::days(1));
  remove_stale_temporaries(folder_.root());
  EXPECT_FALSE(exists(old_draft));
  EXPECT_TRUE(exists(in_use));
  EXPECT_TRUE(exists(users));
}

// None of them catches up beforehand, so each has confirmed the bug when it first hears of the others.
TEST_F(Sharing, RunsThatConfirmOneBugUnderDifferentIdsFileItOnce) {
  std::atomic<int> filed = 0;
  std::set<std::string> signatures;
  for (const std::string action : {"crash", "abort"}) {
    const FakeNvrtc compiler(action);
    const Testbed testbed = {open_toolkit(FakeNvrtc::library()), 90, {&mode_named("O3")}};
    Hit hit = crash_hit("seed 1");
    hit.failure.outcome = Harness(testbed).observe(hit.specimen.program, {}, mode_named("O3")).outcome;
    signatures.insert(hit.failure.outcome.signature);
    all_at_once([&](int) {
      CampaignTriage triage(folder_, running(), {}, {}, {},
                            {.say = [](const auto&) {}, .on_bug = [&](const auto&) { ++filed; }});
      Harness harness(testbed);
      Tally tally;
      EXPECT_THAT(triage
                      .examine(
                          hit, harness, [] { return false; }, tally)
                      .bugs,
                  SizeIs(1));
    });
  }
  EXPECT_THAT(signatures, SizeIs(2));
  EXPECT_EQ(filed, 1);
  EXPECT_THAT(entries_of(folder_.root() / "findings"), SizeIs(1));
  const auto announces = [](const JournalEntry& entry) { return entry.dossier.has_value(); };
  EXPECT_EQ(std::ranges::count_if(Journal(folder_).catch_up(), announces), 1);
}

TEST_F(Sharing, ARunningCampaignPicksUpWhatAnotherRunFinds) {
  const FakeNvrtc compiler("internal-error marker=rare_mark");
  Background first(on_fake_compiler({"fuzz", folder_.root(), "--profile=arithmetic", "--seed=1"}));
  ASSERT_TRUE(comes_true([&] { return !first.descendants().empty() && !folder_.runs().empty(); }));
  scratch_.write("programs/marked.wd", quiet_program("rare_mark"));
  EXPECT_EQ(run_warpdiff(on_fake_compiler({"reduce", scratch_ / "programs", "-o", folder_.root()})).exit_status, 1);
  EXPECT_TRUE(comes_true([&] { return first.errors().find("1 still present") != std::string::npos; }));
  EXPECT_EQ(first.finish(SIGUSR1).exit_status, 1);
}

}  // namespace
}  // namespace warpdiff
