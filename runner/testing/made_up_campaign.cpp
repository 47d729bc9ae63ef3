#include "runner/testing/made_up_campaign.h"

#include "corpus/hash.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/journal.h"
#include "generator/text/text.h"
#include "reports/evidence_files.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace fs = std::filesystem;

void store_finding(const fs::path& campaign, Dossier finding, const Evidence& evidence) {
  const CaseRef shown = seal({finding.reduced, finding.failure});
  finding.original = finding.reduced;
  finding.case_id = shown->id;
  Ledger bug;
  bug.add(shown);
  bug.add(Sighting{shown->id, finding.setting, finding.failure.outcome});
  FileSet files = stored_files(finding);
  files.merge(evidence_files(evidence));
  files["kernel.cu"] = evidence.kernel;
  files[kBugRecordFile] = bug_record_text(bug, shown->id);
  write_finding_folder(campaign / CampaignFolder::folder_of(finding.id), files);
}

MadeUpCampaign::MadeUpCampaign(const fs::path& root) : folder_(CampaignFolder::open_or_create(root, {})) {}

void MadeUpCampaign::add(const Announcement& announcement, const Evidence& evidence, const std::string& kernel) const {
  Dossier finding = {announcement};
  finding.reduced = parse(quiet_program("mark_" + short_hash(kernel.empty() ? finding.id : kernel)), "made up");
  if (finding.explanation.stage.empty()) finding.explanation.stage = "ptxas";
  store_finding(root(), std::move(finding), evidence);
}

void MadeUpCampaign::add_released_finding() const {
  const fs::path folder = root() / CampaignFolder::folder_of("mismatch-3c658219");
  fs::create_directories(folder);
  fs::copy("runner/testdata/report/first-release", folder);
}

void MadeUpCampaign::add_run(const Setting& setting, Tally tally, const std::map<std::string, Verdict>& seen) {
  RunRecord run = new_run(setting, 1);
  run.host = "node";
  run.last_heard = ++runs_;
  run.has_ended = true;
  run.tally = std::move(tally);
  folder_.save(run);
  JournalEntry entry = {run.name};
  for (const auto& [id, verdict] : seen) {
    entry.news.add(
        Sighting{read_announcement(root() / CampaignFolder::folder_of(id)).case_id, setting, {verdict}, runs_});
  }
  Journal journal(folder_);
  journal.catch_up();
  journal.add(entry);
}

}  // namespace warpdiff
