#include <algorithm>
#include <iostream>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "reports/page.h"
#include "reports/patterns.h"
#include "reports/selection.h"
#include "runner/cli/setup.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// The page is renamed into place, which would replace a device or a link, and not write to it.
fs::path page_file(const std::string& name) {
  if (!fs::path(name).has_filename() || (fs::exists(name) && !fs::is_regular_file(name))) {
    throw InputError("--html: \"" + name + "\" is not a plain file");
  }
  return fs::weakly_canonical(name);
}

}  // namespace

ExitStatus report_command(const Flags& flags) {
  std::vector<CampaignFolder> folders;
  for (const std::string& root : flags.targets) folders.push_back(CampaignFolder::open(root, warn));
  Summary summary = summarise(folders);
  keep_only(flags.only, summary);
  if (flags.list_patterns) {
    std::cout << (flags.json ? patterns_json : patterns_text)(summary);
    return kNoFinding;
  }
  if (flags.html) write_file(page_file(*flags.html), summary_page(summary, warn));
  std::cout << (flags.json ? summary_json : flags.list_reach ? features_text : summary_text)(summary);
  return kNoFinding;
}

}  // namespace warpdiff
