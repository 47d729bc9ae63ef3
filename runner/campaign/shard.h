#pragma once

#include <list>
#include <mutex>

#include "corpus/triage/triage_queue.h"
#include "runner/campaign/allowance.h"
#include "runner/campaign/campaign_triage.h"
#include "runner/campaign/console.h"
#include "runner/campaign/finding_hook.h"
#include "runner/campaign/leases.h"
#include "runner/campaign/other_toolkits.h"
#include "runner/campaign/strategies.h"

namespace warpdiff {

// A process's part of a campaign on GPUs of one architecture, or on none: one run. It meets the process's other
// shards as it does other machines, in the folder. Thread-safe.
class Shard {
 public:
  enum class Step : uint8_t { kFinished, kIdle, kWorked };

  // What all shards of a process use.
  struct Shared {
    const CampaignFolder& folder;
    const Tally& earlier;  // Of the folder's runs before this one.
    Allowance& allowance;
    Console& console;
    FindingHook& hook;
  };

  // The options have only its own testbeds, and its share of the jobs.
  Shard(CampaignOptions options, Shared shared, std::span<const RunRecord> earlier);

  [[nodiscard]] const std::vector<Testbed>& testbeds() const { return options_.testbeds; }

  // Does one batch, hit or chore. After GpuLost it is finished.
  Step step(Harness& harness);

  // Adds its own part.
  void add_to(Progress& progress) const;
  Labels new_bugs() { return triage_.new_bugs(); }

  [[nodiscard]] bool is_lost() const { return is_lost_; }

  // For one thread. `end` is for when no other is at work; it throws if memory was too short for anything.
  void save();
  void end();

 private:
  Step do_next(Harness& harness);
  void catch_up(Harness& harness);
  [[nodiscard]] double seconds_to_catch_up() const;
  [[nodiscard]] bool is_triage_due() const;
  // Counts the time that `work` takes as triage. The lock is released meanwhile.
  void triage(std::unique_lock<std::mutex>& lock, const std::function<void(Tally&)>& work);
  void examine(const Hit& hit, Harness& harness, Tally& tally);
  [[nodiscard]] ShouldStop stop_after(double grace) const;
  [[nodiscard]] double pair_passes(const Hunt& hunt) const;
  void note_positions();
  void fuzz(Harness& harness);
  void give_back(const Claim& claim);
  Tally test(const Claim& claim, Harness& harness);
  // Whether the hit is left to be examined.
  bool take_in(Hit& hit, const Gpu* seen_on, Harness& harness, Tally& tally);
  void enqueue(Hit hit);
  void hear_of_bug(const Announcement& finding);
  void give_up(const Hunt& hunt, const std::exception& error);
  void skip_for_lack_of_memory();
  void count(const Tally& done);

  const CampaignOptions options_;
  const Shared shared_;
  RunRecord record_;  // As last saved.
  Strategies strategies_;
  CampaignTriage triage_;
  OtherToolkits other_toolkits_;
  std::map<std::string, Leases> leases_;  // By Hunt::walker.
  std::atomic<bool> is_lost_ = false;

  mutable std::mutex mutex_;  // For all below.
  Tally tally_;
  TriageQueue waiting_;
  std::optional<Stopwatch> since_caught_up_;  // Empty when it is due at once.
  bool is_catching_up_ = false;
  bool has_done_chores_ = false;  // Since it last caught up.
  Labels given_up_;               // Hunts.
  int fuzzing_ = 0;
  std::list<Stopwatch> examining_;  // How long each piece of triage in hand has taken.
  int skips_in_a_row_ = 0;
  std::exception_ptr lack_of_memory_;
};

}  // namespace warpdiff
