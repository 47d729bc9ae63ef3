#include "reports/health.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {
namespace {

// How the events' stored names start, and what each is shown as if not as that.
constexpr auto kRoutineEvents = std::to_array<std::pair<std::string_view, std::string_view>>({
    // Earlier releases counted internal errors under it too.
    {"compile workers crashed or stuck", "compiles that met a compiler bug"},
    {"compile workers stopped by an internal error", "compiles that met a compiler bug"},
    {"compile workers recycled", ""},
    {"compile workers started for one try", ""},
    {"executors replaced", "executors replaced after a fault or hang"},
    {"programs kept from build", ""},
    {"programs that build", ""},
});

}  // namespace

Health health_of(const HostSummary& site) {
  Health health;
  uint64_t flaky_on_cards = 0;
  for (const auto& [event, count] : site.health) {
    const auto* routine =
        std::ranges::find_if(kRoutineEvents, [&name = event](const auto& row) { return name.starts_with(row.first); });
    if (routine == kRoutineEvents.end()) {
      health.trouble[event] = count;
    } else {
      health.routine[routine->second.empty() ? event : std::string(routine->second)] += count;
    }
    if (event.starts_with("flaky results on ")) flaky_on_cards += count;
  }
  health.trouble.insert({{"hits that did not repeat", site.flaky - std::min(site.flaky, flaky_on_cards)},
                         {"hits dropped unexamined", site.dropped},
                         {"runs killed", site.killed}});
  std::erase_if(health.trouble, [](const auto& event) { return event.second == 0; });

  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(health.trouble,
                               [&](const auto& event) { return event.first.find(word) != std::string::npos; });
  };
  std::vector<std::string_view> harms;
  if (has(" lost") || has(" retired")) harms.emplace_back("a GPU was given up");
  if (has("memory")) harms.emplace_back("memory ran short");
  if (site.killed > 0) harms.emplace_back("a run was killed");
  if (site.dropped > 0) harms.emplace_back("hits were dropped");
  if (site.flaky > 0 || flaky_on_cards > 0) harms.emplace_back("some hits did not repeat");
  if (harms.empty() && !health.trouble.empty()) harms.emplace_back(health.trouble.begin()->first);
  health.verdict = harms.empty() ? "Healthy." : fmt::format("Needs a look: {}.", fmt::join(harms, "; "));
  return health;
}

}  // namespace warpdiff
