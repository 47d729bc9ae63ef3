#pragma once

#include <atomic>
#include <functional>

#include "corpus/store/bug_register.h"
#include "corpus/store/held_hits.h"
#include "corpus/triage/examine.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Examines one run's hits, and shares what they teach with the other runs of a campaign's folder. Thread-safe.
class TriageDesk {
 public:
  struct Listener {
    std::function<void(const std::string&)> say;
    std::function<void(const KnownBug&)> on_form = {};  // Each new form of a bug, whichever run found it.
    std::function<void(const Finding&)> on_bug = {};    // Each bug that this run files, once it is safe on disk.
  };

  TriageDesk(const CampaignFolder& folder, const RunRecord& run, Labels not_avoided, Listener listener);

  // Learns what the campaign's other runs, earlier or running, have found since the last call: the bugs that this
  // testbed still shows. Files those that a run confirmed but did not live to file.
  void catch_up(Harness& harness);
  // Learns another campaign's bugs likewise.
  void recall(const CampaignFolder& other, Harness& harness);

  // Counts in `tally` how it ended. The hit is left in `held()` if it was interrupted, and settled otherwise.
  Examination examine(const Hit& hit, Harness& harness, std::function<bool()> should_stop, Tally& tally);

  // Whether known bugs account for the hit, in which case it is counted.
  bool recognise(const Hit& hit, Harness& harness, Tally& tally) const;

  // Whether a hit proves to be none when a like GPU is asked too, in which case it is counted against its card.
  bool disprove(const Hit& hit, const Gpu& seen_on, Harness& harness, Tally& tally) const;

  // The folder of a bug that an examination named, once whoever found it has written it.
  std::filesystem::path await_filing(const std::string& id, Harness& harness);

  [[nodiscard]] HeldHits& held() { return held_; }
  [[nodiscard]] std::shared_ptr<const Knowledge> knowledge() const { return catalog_.knowledge(); }
  // By id, for each bug that has been tried here: whether it shows.
  [[nodiscard]] std::map<std::string, bool> presence() const;

 private:
  // These need the catalog's lock for grouping.
  bool read_news(Harness& harness);
  bool claim(const Finding& finding, Harness& harness);
  void learn_those_present(std::vector<KnownBug> forms, const CampaignFolder& from, Harness& harness);

  void file(const Finding& finding, Harness& harness);
  void store(const KnownBug& form);
  void set_aside_as_flaky(const Hit& hit, Tally& tally) const;

  const CampaignFolder& folder_;
  std::string run_name_;
  Listener listener_;
  HeldHits held_;
  Catalog catalog_;
  std::atomic<bool> filing_failed_ = false;

  BugRegister register_;  // Under the lock for grouping, as is the next.
  std::map<std::string, Confirmation> unfiled_;

  mutable std::mutex mutex_;  // For all below.
  std::set<std::string> forms_seen_;
  Labels gone_;
};

}  // namespace warpdiff
