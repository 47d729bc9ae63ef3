#include <iostream>

#include "reports/summary.h"
#include "runner/cli/setup.h"

namespace warpdiff {

ExitStatus report_command(const Flags& flags) {
  const CampaignFolder folder = CampaignFolder::open(flags.folder, warn);
  if (flags.list_patterns) {
    std::cout << (flags.json ? patterns_json : patterns_text)(folder.forms());
  } else if (flags.json) {
    std::cout << summary_json(summarise(folder));
  } else {
    std::cout << (flags.list_reach ? features_text : summary_text)(summarise(folder));
  }
  return kNoFinding;
}

}  // namespace warpdiff
