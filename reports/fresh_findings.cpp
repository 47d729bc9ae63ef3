#include "reports/fresh_findings.h"

#include "corpus/store/finding_folder.h"
#include "reports/report_standing.h"

namespace warpdiff {

void refresh_finding(const CampaignFolder& campaign, const Announcement& finding, const Bug& bug,
                     const Ledger& stored) {
  const std::filesystem::path folder = campaign.root() / CampaignFolder::folder_of(finding.id);
  const auto write_if_changed = [](const std::filesystem::path& file, const std::string& text) {
    if (!exists(file) || read_file(file) != text) write_file_durably(file, text);
  };
  write_if_changed(folder / kBugRecordFile, bug_record_text(stored, finding.case_id));
  const std::filesystem::path report = folder / "report.md";
  if (exists(report)) write_if_changed(report, with_fresh_standing(read_file(report), bug, finding));
}

}  // namespace warpdiff
