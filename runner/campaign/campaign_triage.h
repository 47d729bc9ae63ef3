#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "corpus/store/held_hits.h"
#include "corpus/triage/chores.h"
#include "corpus/triage/triager.h"
#include "runner/campaign/bulletin.h"
#include "runner/harness/triage_backend.h"

namespace warpdiff {

// One run's triage in a campaign's folder: it examines hits, files what is new, and keeps the findings' folders up to
// date with the record. Thread-safe.
class CampaignTriage {
 public:
  struct Listener {
    std::function<void(const std::string&)> say;
    std::function<void(const Announcement&)> on_bug = {};  // Each bug that this run files, once it is safe on disk.
  };

  CampaignTriage(const CampaignFolder& folder, const RunRecord& run, const Ledger& known, Labels not_avoided,
                 std::vector<HuntedBuild> hunted, Listener listener);

  // Learns what other runs have found since the last call. Quick.
  void catch_up();
  void add(const Ledger& news) { tracker_.add(news); }

  // Hits should wait until the chores are done.
  std::optional<Chore> take_chore();
  void do_chore(const Chore& chore, Harness& harness, const ShouldStop& should_stop, double seconds);
  [[nodiscard]] bool are_chores_done();
  // Writes the folders of the bugs that a run announced but did not live to file, if they show here.
  void file_orphans(Harness& harness);

  // Counts in `tally` how it ended. The hit is left in `held()` if it was interrupted, and settled otherwise.
  Examination examine(const Hit& hit, Harness& harness, const ShouldStop& should_stop, Tally& tally);
  // Whether known bugs account for the hit, in which case it is counted.
  bool recognise(const Hit& hit, Harness& harness, Tally& tally) const;
  // For a hit that has been recognised. Ever fewer of those that are worth another look get it.
  void look_again_at_times(const Hit& hit, Harness& harness, const ShouldStop& should_stop);
  // Whether a hit proves to be none when a like GPU is asked too, in which case it is counted against its card.
  bool disprove(const Hit& hit, const Gpu& seen_on, Harness& harness, Tally& tally) const;

  // The folder of a bug that an examination named, once whoever found it has written it.
  std::filesystem::path await_filing(const std::string& id, Harness& harness);

  // Tells what has changed, and writes it into the findings' folders.
  void publish();

  [[nodiscard]] HeldHits& held() { return held_; }
  [[nodiscard]] std::shared_ptr<const Knowledge> knowledge(const std::string& build = {}) const {
    return tracker_.knowledge(build);
  }
  // The ids of those that this run has filed, unless they have turned out to be an earlier or a known bug.
  Labels new_bugs();
  // By id, for each bug that has been tried here: whether it shows.
  [[nodiscard]] std::map<std::string, bool> presence() const;

 private:
  Triager triager_on(Harness& harness, const ShouldStop& should_stop);
  void file(const Dossier& dossier, Harness& harness);
  void set_aside_as_flaky(const Hit& hit, Tally& tally) const;
  void write_records(const Knowledge& knowledge);

  const CampaignFolder& folder_;
  const Setting setting_;
  Listener listener_;
  HeldHits held_;
  Tracker tracker_;
  std::atomic<bool> filing_failed_ = false;

  std::mutex mutex_;  // For these.
  Chores chores_;
  Labels orphans_taken_;
  Labels filed_;
  std::map<std::string, int> hits_passed_over_;  // By id. Negative while one is being looked at.

  std::mutex publishing_;  // For these.
  Bulletin bulletin_;
  std::map<std::string, size_t> facts_written_;  // By id.
};

}  // namespace warpdiff
