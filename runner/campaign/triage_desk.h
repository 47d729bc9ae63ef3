#pragma once

#include <atomic>
#include <functional>

#include "corpus/store/campaign_folder.h"
#include "corpus/triage/examine.h"
#include "runner/lab/lab.h"

namespace warpdiff {

// Examines hits and keeps what they teach, in memory and in a campaign's folder. Thread-safe.
class TriageDesk {
 public:
  using Say = std::function<void(const std::string&)>;

  TriageDesk(const CampaignFolder& folder, Labels not_avoided, Say say)
      : folder_(folder), catalog_(std::move(not_avoided)), say_(std::move(say)) {}

  // Learns another campaign's bugs, or this one's from an earlier run: those that this rig still shows.
  void recall(const CampaignFolder& from, Lab& lab);

  // Counts in `tally` how it ended. `on_form` hears of each new form of a bug, `on_bug` of each new bug.
  Examination examine(const Hit& hit, Lab& lab, std::function<bool()> should_stop, Tally& tally,
                      const std::function<void(const KnownBug&)>& on_form = {},
                      const std::function<void(const Finding&)>& on_bug = {});

  // Whether known bugs account for the hit, in which case it is counted.
  bool recognise(const Hit& hit, Lab& lab, Tally& tally) const;

  // The folder of a bug that an examination named, once whoever found it has written it.
  std::filesystem::path await_filing(const std::string& id);

  [[nodiscard]] std::shared_ptr<const Knowledge> knowledge() const { return catalog_.knowledge(); }

 private:
  const CampaignFolder& folder_;
  Catalog catalog_;
  Say say_;
  std::atomic<bool> filing_failed_ = false;
};

}  // namespace warpdiff
