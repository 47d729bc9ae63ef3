#include "reports/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/store/json_forms.h"
#include "reports/shell.h"

namespace warpdiff {
namespace {

Change change_between(Standing before, Standing after) {
  if (after == Standing::kFixed) return Change::kFixed;
  if (after == Standing::kNotTried || before == Standing::kNotTried) return Change::kUntested;
  return before == Standing::kFixed ? Change::kNew : Change::kKept;
}

std::string_view name_of(Change change) { return kChangeNames[static_cast<size_t>(change)]; }

bool is_in_neither(const ComparedBug& bug) { return bug.before == Standing::kFixed && bug.after == Standing::kFixed; }

}  // namespace

void ToolkitComparison::add(const Bug& bug, Standing standing_before, Standing standing_after) {
  ComparedBug row = {.id = bug.first().id,
                     .title = bug.first().title,
                     .before = standing_before,
                     .after = standing_after,
                     .change = change_between(standing_before, standing_after),
                     .status = bug.status()};
  for (const Announcement& alias : bug.announcements()) {
    if (alias.id != row.id && std::ranges::count(row.aliases, alias.id) == 0) row.aliases.push_back(alias.id);
  }
  const auto place = std::ranges::upper_bound(bugs, row.change, {}, &ComparedBug::change);
  bugs.insert(place, std::move(row));
}

std::string comparison_table(const ToolkitComparison& comparison) {
  constexpr std::string_view kRow = "{:<9} {:<25} {}{}\n";
  std::string text = fmt::format(kRow, "STATUS", "ID", "TITLE", "");
  for (const ComparedBug& bug : comparison.bugs) {
    text +=
        fmt::format(kRow, name_of(bug.change), on_one_line(bug.id),
                    on_one_line(bug.title) +
                        (bug.status.kind == Mark::Kind::kOpen ? "" : fmt::format(" [{}]", name_of(bug.status.kind))),
                    is_in_neither(bug) ? " (in neither)" : "");
  }
  return text + "\n";
}

std::string comparison_json(const ToolkitComparison& comparison) {
  std::string text;
  for (const ComparedBug& bug : comparison.bugs) {
    text += json_line({{"id", bug.id},
                       {"title", bug.title},
                       {"marked", name_of(bug.status.kind)},
                       {"status", name_of(bug.change)},
                       {"aliases", bug.aliases},
                       {"in_old", warpdiff::name_of(bug.before)},
                       {"in_new", warpdiff::name_of(bug.after)}});
  }
  return text;
}

std::string comparison_totals(const ToolkitComparison& comparison) {
  const auto count = [&](Change change) { return std::ranges::count(comparison.bugs, change, &ComparedBug::change); };
  const auto in_neither = std::ranges::count_if(comparison.bugs, is_in_neither);
  return fmt::format("From NVRTC {} to {}: {} new, {} kept, {} fixed{}, {} untested\n{}", comparison.before.toolkit,
                     describe(comparison.after), count(Change::kNew), count(Change::kKept), count(Change::kFixed),
                     in_neither > 0 ? fmt::format(" ({} of them in neither)", in_neither) : "",
                     count(Change::kUntested),
                     comparison.after.gpu.empty() ? "Nothing was executed, so wrong results are untested.\n" : "");
}

}  // namespace warpdiff
