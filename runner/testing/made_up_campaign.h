#pragma once

#include <filesystem>
#include <string>

#include "corpus/store/campaign_folder.h"
#include "reports/bug_report.h"

namespace warpdiff {

// A campaign's folder, written through the store, in which nothing was compiled.
class MadeUpCampaign {
 public:
  explicit MadeUpCampaign(const std::filesystem::path& root);

  // Its programs are supplied, and its stage is ptxas unless it names one.
  void add(Finding finding, const Evidence& evidence = {}) const;
  // The finding "mismatch-3c658219" as the first release wrote it.
  void add_released_finding() const;
  // A run that has ended, later than those before.
  void add_run(const Setting& setting, Tally tally, std::map<std::string, bool> presence = {});

  [[nodiscard]] const std::filesystem::path& root() const { return folder_.root(); }

 private:
  CampaignFolder folder_;
  int runs_ = 0;
};

}  // namespace warpdiff
