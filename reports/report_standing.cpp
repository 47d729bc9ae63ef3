#include "reports/report_standing.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/record/standing.h"
#include "reports/markdown.h"

namespace warpdiff {
namespace {

constexpr std::string_view kStandingHeading = "\n## Toolkits tried\n";

std::string_view result_in_words(const SettingStanding& one, const Bug& bug, const Announcement& finding) {
  if (one.standing == Standing::kFixed) return finding.failure.needs_running() ? "right" : "compiles";
  const auto own = bug.cases().find(finding.case_id);
  const bool is_seen = own != bug.cases().end() && standing_in(one.setting, *own->second, bug) == Standing::kPresent;
  return is_seen ? "**fails**" : "**fails** with another kernel of this bug";
}

}  // namespace

std::string standing_section(const Bug& bug, const Announcement& finding) {
  std::vector<SettingStanding> standings = standings_of(bug);
  std::ranges::stable_sort(standings, is_older, [](const SettingStanding& one) { return one.setting.toolkit; });
  std::string text = fmt::format("{}\n| NVRTC | Target | GPU | Result |\n|---|---|---|---|\n", kStandingHeading);
  for (const SettingStanding& one : standings) {
    const Setting& setting = one.setting;
    text +=
        fmt::format("| {} | {} | {} | {} |\n", markdown::plain(setting.exact_toolkit()), setting.arch.name(),
                    setting.gpu.empty() ? "none" : markdown::plain(setting.gpu), result_in_words(one, bug, finding));
  }
  if (standings.size() > 1) text += "\nEach was given all reduced kernels of this bug, with many inputs.\n";
  if (bug.is_announced() && bug.first().id != finding.id)
    text += fmt::format("\nThis is a duplicate of {}.\n", markdown::plain(bug.first().id));
  if (const Mark status = bug.status(); status != Mark())
    text += fmt::format("\nStatus: {}\n", markdown::plain(describe(status)));
  return text;
}

std::string with_fresh_standing(std::string report, const Bug& bug, const Announcement& finding) {
  const size_t start = report.find(kStandingHeading);
  if (start == std::string::npos) return report;
  return report.replace(start, report.find("\n## ", start + 1) - start, standing_section(bug, finding));
}

}  // namespace warpdiff
