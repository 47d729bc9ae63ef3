#pragma once

#include <future>

#include "corpus/stopwatch.h"
#include "corpus/store/campaign_folder.h"
#include "runner/campaign/console.h"

namespace warpdiff {

// Keeps report.html in a campaign's folder up to date. A failure only makes news. For one thread.
class FreshPage {
 public:
  FreshPage(const CampaignFolder& folder, Console& console) : folder_(folder), console_(console) {}

  // Returns at once. Call often.
  void refresh_if_due();
  void refresh_now();

 private:
  // Gives the seconds that it took.
  double write();

  const CampaignFolder& folder_;
  Console& console_;
  Stopwatch since_tried_;
  double interval_ = 0;
  std::future<double> writing_;
};

}  // namespace warpdiff
