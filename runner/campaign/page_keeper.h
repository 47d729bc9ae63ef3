#pragma once

#include <filesystem>

#include "corpus/stopwatch.h"
#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// Keeps report.html in a campaign's folder fresh, from what has been saved there. A page that cannot be written is only
// told of through `warn`: it holds nothing that the folder does not.
class PageKeeper {
 public:
  PageKeeper(std::filesystem::path root, CampaignFolder::Warn warn) : root_(std::move(root)), warn_(std::move(warn)) {}

  void write();
  // At once the first time, and then so seldom that it takes under 1% of one core.
  void write_if_due();

 private:
  std::filesystem::path root_;
  CampaignFolder::Warn warn_;
  Stopwatch since_written_;
  double pause_seconds_ = 0;
};

}  // namespace warpdiff
