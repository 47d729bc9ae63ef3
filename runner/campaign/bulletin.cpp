#include "runner/campaign/bulletin.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/record/standing.h"

namespace warpdiff {

Bulletin::Bulletin(const Tracker& tracker, Setting setting) : tracker_(tracker), setting_(std::move(setting)) {
  std::vector<std::string> old_news;
  add_joins(*tracker.knowledge(), old_news);
}

void Bulletin::add_joins(const Knowledge& knowledge, std::vector<std::string>& lines) {
  for (const Bug& bug : knowledge.bugs) {
    for (const Announcement& alias : bug.announcements()) {
      if (&alias == &bug.first() || !told_aliases_.insert(alias.id).second || alias.is_foreign) continue;
      lines.push_back(fmt::format("{} is the same bug as {}, and is listed under it", alias.id, bug.first().id));
    }
  }
}

std::vector<std::string> Bulletin::news(const Knowledge& knowledge, bool are_all_tried) {
  std::vector<std::string> lines;
  add_joins(knowledge, lines);
  std::array<int, kStandingNames.size()> counts = {};
  for (const Bug& bug : knowledge.bugs) {
    if (!are_all_tried || !bug.is_announced() || !told_standings_.insert(bug.first().id).second) continue;
    if (tracker_.has_announced(bug.first().id)) continue;
    const bool is_tried =
        std::ranges::any_of(bug.cases(), [&](const auto& one) { return tracker_.has_tried(one.first); });
    const Standing standing = is_tried ? standing_in(setting_, bug) : Standing::kNotTried;
    ++counts[static_cast<size_t>(standing)];
    if (standing != Standing::kFixed) continue;
    const bool came_later = toolkit_history(standings_of(bug)).before.contains(setting_.toolkit);
    lines.push_back(fmt::format("{} does not fail here: it {} {}, and its patterns are dropped", bug.first().id,
                                came_later ? "came after" : "is fixed in", describe(setting_)));
  }
  if (std::ranges::max(counts) > 0) {
    lines.push_back(
        fmt::format("known bugs: {1} still present, {0} gone, {2} not tried", counts[0], counts[1], counts[2]));
  }
  return lines;
}

}  // namespace warpdiff
