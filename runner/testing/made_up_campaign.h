#pragma once

#include <filesystem>
#include <string>

#include "corpus/store/campaign_folder.h"
#include "reports/bug_report.h"

namespace warpdiff {

// Writes the folder of a finding whose reduced program is its only case.
void store_finding(const std::filesystem::path& campaign, Dossier finding, const Evidence& evidence = {});

// A campaign's folder, written through the store, in which nothing was compiled.
class MadeUpCampaign {
 public:
  explicit MadeUpCampaign(const std::filesystem::path& root);

  // Its program is made from `kernel`, or else from its id. Its stage is ptxas unless it names one.
  void add(const Announcement& announcement, const Evidence& evidence = {}, const std::string& kernel = "") const;
  // The finding "mismatch-3c658219" as the first release wrote it.
  void add_released_finding() const;
  // A run that has ended, later than those before, with what it saw of some findings.
  void add_run(const Setting& setting, Tally tally, const std::map<std::string, Verdict>& seen = {});

  [[nodiscard]] const std::filesystem::path& root() const { return folder_.root(); }

 private:
  CampaignFolder folder_;
  int runs_ = 0;
};

}  // namespace warpdiff
