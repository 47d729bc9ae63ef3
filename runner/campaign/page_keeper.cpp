#include "runner/campaign/page_keeper.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/files.h"
#include "reports/page.h"

namespace warpdiff {
namespace {

constexpr double kShortestPauseSeconds = 10;
// More than 100, because the next page may be larger.
constexpr double kPauseForEachSecondSpent = 150;

// The campaign names a damaged file itself, and need not hear of it with every page.
void keep_quiet(const std::string&) {}

}  // namespace

void PageKeeper::write() {
  const Stopwatch spent;
  try {
    write_file(root_ / "report.html", summary_page(summarise(CampaignFolder::open(root_, keep_quiet)), keep_quiet));
  } catch (const std::runtime_error& error) {
    warn_(fmt::format("report.html is out of date: {}", error.what()));
  }
  pause_seconds_ = std::max(kShortestPauseSeconds, kPauseForEachSecondSpent * spent.seconds());
  since_written_ = {};
}

void PageKeeper::write_if_due() {
  if (since_written_.seconds() >= pause_seconds_) write();
}

}  // namespace warpdiff
