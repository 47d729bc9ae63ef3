#include "corpus/record/standing.h"

#include <algorithm>
#include <ranges>

namespace warpdiff {
namespace {

template <typename Counts>
Standing latest_standing(const Case& which, const Ledger& ledger, Counts counts) {
  for (const Sighting& sighting : std::views::reverse(ledger.sightings_of(which.id))) {
    const Standing standing = standing_of(sighting.outcome.verdict, which.failure.outcome.verdict);
    if (standing != Standing::kNotTried && counts(sighting.setting)) return standing;
  }
  return Standing::kNotTried;
}

template <typename Counts>
Standing bug_standing(const Ledger& bug, Counts counts) {
  std::vector<Standing> cases;
  for (const auto& [id, one] : bug.cases()) cases.push_back(latest_standing(*one, bug, counts));
  return standing_of(cases);
}

}  // namespace

Standing standing_of(Verdict seen, std::optional<Verdict> traced) {
  const bool only_compiles = traced && fails_to_compile(*traced);
  if (seen == Verdict::kAgree || (seen == Verdict::kCompiled && only_compiles)) return Standing::kFixed;
  // A crash may turn into an error, or a wrong value into a fault. What no longer compiles says nothing of either.
  const bool is_in_phase = !traced || fails_to_compile(seen) == only_compiles;
  return is_bug(seen) && is_in_phase ? Standing::kPresent : Standing::kNotTried;
}

Standing standing_of(std::span<const Standing> cases) {
  if (std::ranges::count(cases, Standing::kPresent) > 0) return Standing::kPresent;
  return cases.empty() || std::ranges::count(cases, Standing::kNotTried) > 0 ? Standing::kNotTried : Standing::kFixed;
}

Standing standing_in(const Setting& setting, const Case& which, const Ledger& ledger) {
  return latest_standing(which, ledger, [&](const Setting& other) { return other.builds_like(setting); });
}

Standing standing_in(const Setting& setting, const Ledger& bug) {
  return bug_standing(bug, [&](const Setting& other) { return other.builds_like(setting); });
}

std::vector<SettingStanding> standings_of(const Ledger& bug) {
  std::vector<const Sighting*> all;
  for (const auto& [case_id, sightings] : bug.sightings()) {
    for (const Sighting& sighting : sightings) all.push_back(&sighting);
  }
  std::ranges::stable_sort(all, {}, &Sighting::time);
  std::vector<SettingStanding> standings;
  for (const Sighting* sighting : all) {
    const auto is_there = [&](const Setting& other) {
      return other.builds_like(sighting->setting) && other.gpu == sighting->setting.gpu;
    };
    const auto known = std::ranges::find_if(standings, is_there, &SettingStanding::setting);
    if (known == standings.end()) {
      standings.push_back({sighting->setting, bug_standing(bug, is_there)});
    } else if (!sighting->setting.release.empty()) {
      known->setting = sighting->setting;
    }
  }
  std::erase_if(standings, [](const SettingStanding& one) { return one.standing == Standing::kNotTried; });
  return standings;
}

ToolkitHistory toolkit_history(std::span<const SettingStanding> standings) {
  ToolkitHistory history;
  for (const auto& [wrong, standing] : standings) {
    if (standing != Standing::kPresent) continue;
    history.affected.insert(wrong.toolkit);
    for (const auto& [right, other_standing] : standings) {
      if (other_standing != Standing::kFixed || right.arch != wrong.arch) continue;
      (is_older(wrong.toolkit, right.toolkit) ? history.fixed : history.before).insert(right.toolkit);
    }
  }
  std::erase_if(history.fixed, [&](const std::string& toolkit) { return history.affected.contains(toolkit); });
  std::erase_if(history.before, [&](const std::string& toolkit) {
    return history.affected.contains(toolkit) || history.fixed.contains(toolkit);
  });
  return history;
}

}  // namespace warpdiff
