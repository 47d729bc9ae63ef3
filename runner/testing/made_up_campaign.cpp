#include "runner/testing/made_up_campaign.h"

#include "generator/text/text.h"
#include "reports/evidence_files.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace fs = std::filesystem;

MadeUpCampaign::MadeUpCampaign(const fs::path& root) : folder_(CampaignFolder::open_or_create(root, {})) {}

void MadeUpCampaign::add(Finding finding, const Evidence& evidence) const {
  finding.original = finding.reduced = parse(quiet_program(), "made up");
  finding.examples = {{finding.reduced}};
  if (finding.explanation.stage.empty()) finding.explanation.stage = "ptxas";
  FileSet files = stored_files(finding, "");
  files.merge(evidence_files(evidence));
  files["kernel.cu"] = evidence.kernel;
  write_finding_folder(root() / CampaignFolder::folder_of(finding.id), files);
}

void MadeUpCampaign::add_released_finding() const {
  const fs::path folder = root() / CampaignFolder::folder_of("mismatch-3c658219");
  fs::create_directories(folder);
  fs::copy("runner/testdata/report/first-release", folder);
}

void MadeUpCampaign::add_run(const Setting& setting, Tally tally, std::map<std::string, bool> presence) {
  RunRecord run = new_run(setting, 1);
  run.host = "node";
  run.last_heard = ++runs_;
  run.has_ended = true;
  run.presence = std::move(presence);
  run.tally = std::move(tally);
  folder_.save(run);
}

}  // namespace warpdiff
