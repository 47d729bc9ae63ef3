#include "runner/campaign/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "corpus/store/files.h"
#include "runner/campaign/fresh_page.h"
#include "runner/campaign/interrupt.h"
#include "runner/campaign/shard.h"
#include "runner/machine_error.h"
#include "runner/process/abandon.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;

constexpr double kSaveSeconds = 5;
// After a signal or an error, work in hand gets so long. Then its processes are killed, and it is left to the next run.
constexpr double kStopSeconds = 3;
constexpr double kLastHookSeconds = 10;

// The options for each set of like GPUs.
std::vector<CampaignOptions> divided(const CampaignOptions& whole) {
  std::vector<CampaignOptions> parts;
  for (const Testbed& testbed : whole.testbeds) {
    if (std::ranges::any_of(parts, [&](const auto& part) { return part.testbeds.front().cards == testbed.cards; }))
      continue;
    CampaignOptions& part = parts.emplace_back(whole);
    std::erase_if(part.testbeds, [&](const Testbed& other) { return other.cards != testbed.cards; });
    part.jobs = std::max(1, static_cast<int>(whole.jobs * part.testbeds.size() / whole.testbeds.size()));
    if (whole.generation_for) part.generation = whole.generation_for(testbed.target());
  }
  return parts;
}

class Campaign {
 public:
  Campaign(const CampaignFolder& folder, const CampaignOptions& options, std::span<const RunRecord> earlier)
      : options_(options),
        earlier_(folder.tally(earlier)),
        allowance_(options, pool_, earlier_.seconds),
        hook_(options.on_finding, console_),
        page_(folder, console_) {
    for (CampaignOptions& part : divided(options)) {
      Shard& shard =
          shards_.emplace_back(std::move(part), Shard::Shared{folder, earlier_, allowance_, console_, hook_}, earlier);
      turns_.insert(turns_.end(), shard.testbeds().size(), &shard);
    }
  }

  Labels run() {
    std::exception_ptr failure;
    const auto attempt = [&](const std::function<void()>& action) {
      try {
        action();
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
    };
    attempt([this] {
      pool_.run(
          options_.jobs, options_.testbeds, [this](Harness&) { work(); }, [this] { tick(); });
    });
    for (Shard& shard : shards_) attempt([&] { shard.end(); });
    page_.refresh_now();
    await_hook();
    if (failure) std::rethrow_exception(failure);
    Labels new_bugs;
    for (Shard& shard : shards_) new_bugs.merge(shard.new_bugs());
    return new_bugs;
  }

 private:
  // Every thread serves every GPU in turn, so that none idles for want of jobs and a lost one leaves none behind.
  void work() {
    const size_t member = members_++;
    std::map<Shard*, Harness> harnesses;
    for (Shard& shard : shards_) harnesses.emplace(&shard, shard.testbeds()[member % shard.testbeds().size()]);
    try {
      for (Shard::Step best = Shard::Step::kWorked; best != Shard::Step::kFinished;) {
        if (best == Shard::Step::kIdle) std::this_thread::sleep_for(20ms);
        best = Shard::Step::kFinished;
        for (size_t turn = member; turn < member + turns_.size(); ++turn) {
          Shard* shard = turns_[turn % turns_.size()];
          best = std::max(best, step(*shard, harnesses.at(shard)));
        }
      }
    } catch (const Abandoned&) {
      return;
    }
  }

  Shard::Step step(Shard& shard, Harness& harness) {
    try {
      return shard.step(harness);
    } catch (const GpuLost& error) {
      if (std::ranges::all_of(shards_, &Shard::is_lost)) {
        throw MachineError(fmt::format("no GPU is left ({}); the campaign is intact and can be resumed", error.what()));
      }
      console_.say(fmt::format("no GPU of {} is left, and the others take its jobs: {}", harness.testbed().arch.name(),
                               error.what()));
      return Shard::Step::kWorked;
    }
  }

  void tick() {
    if (pool_.is_dismissed() && !since_dismissed_) since_dismissed_.emplace();
    if (since_dismissed_ && since_dismissed_->seconds() >= kStopSeconds) abandon_children();
    if (since_saved_.seconds() >= kSaveSeconds) {
      since_saved_ = {};
      for (Shard& shard : shards_) {
        if (!shard.is_lost()) shard.save();
      }
    }
    page_.refresh_if_due();
    show_progress();
  }

  void show_progress() {
    Progress progress = {.seconds = allowance_.run_seconds()};
    if (options_.seconds) progress.seconds_left = *options_.seconds - progress.seconds;
    for (const Shard& shard : shards_) shard.add_to(progress);
    progress.programs_a_second = static_cast<double>(progress.programs) / progress.seconds;
    progress.programs += total(earlier_.programs);
    progress.hits += total(earlier_.hits);
    console_.show(progress);
  }

  void await_hook() {
    for (const Stopwatch waited; hook_.is_running(); std::this_thread::sleep_for(20ms)) {
      if (waited.seconds() >= (is_interrupted() ? kStopSeconds : kLastHookSeconds)) abandon_children();
    }
  }

  const CampaignOptions& options_;
  const Tally earlier_;
  Console console_;
  JobPool pool_;
  Allowance allowance_;
  FindingHook hook_;
  FreshPage page_;
  std::deque<Shard> shards_;
  std::vector<Shard*> turns_;  // One for each GPU.
  std::atomic<size_t> members_ = 0;
  Stopwatch since_saved_;
  std::optional<Stopwatch> since_dismissed_;
};

}  // namespace

Labels run_campaign(const CampaignFolder& folder, const CampaignOptions& options) {
  const PinnedFolder pinned(folder.root());
  try {
    remove_stale_temporaries(folder.root());
    return Campaign(folder, options, folder.runs()).run();
  } catch (const std::exception& error) {
    if (!pinned.is_in_place()) {
      throw MachineError(
          fmt::format("{} was moved or removed during the run; if moved, the campaign can be resumed "
                      "under its new name",
                      folder.root().string()));
    }
    const auto* of_file = dynamic_cast<const std::filesystem::filesystem_error*>(&error);
    if (of_file == nullptr) throw;
    throw MachineError(fmt::format("{}: {}; the campaign is intact and can be resumed", of_file->path1().string(),
                                   of_file->code().message()));
  }
}

}  // namespace warpdiff
