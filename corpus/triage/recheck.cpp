#include "corpus/triage/recheck.h"

#include <map>

namespace warpdiff {
namespace {

constexpr size_t kLargestLot = 24;

bool can_share_module(const Case& one) {
  return one.failure.outcome.verdict == Verdict::kMismatch && one.neighbours.programs.empty() && one.rate.is_steady();
}

}  // namespace

std::vector<std::vector<CaseRef>> lots_of(std::span<const CaseRef> cases) {
  std::vector<std::vector<CaseRef>> lots;
  std::map<std::string, size_t> open_lots;  // By build.
  for (const CaseRef& one : cases) {
    if (!can_share_module(*one)) {
      lots.push_back({one});
      continue;
    }
    const auto [open, is_first] = open_lots.emplace(one->failure.build, 0);
    if (is_first || lots[open->second].size() == kLargestLot) {
      open->second = lots.size();
      lots.emplace_back();
    }
    lots[open->second].push_back(one);
  }
  return lots;
}

std::vector<Sighting> recheck(std::span<const CaseRef> lot, const Backends& backends) {
  const Case& first = *lot.front();
  const TriageBackend backend = backends(first.neighbours);
  std::vector<Sighting> sightings;
  std::vector<Specimen> specimens;
  for (const CaseRef& one : lot) {
    if (!backend.can_try(one->program, one->failure)) continue;
    if (std::optional<Specimen> specimen = specimen_of(one->program)) {
      specimens.push_back(std::move(*specimen));
      sightings.push_back({one->id, backend.setting});
    }
  }
  if (specimens.empty()) return {};
  const std::vector<Outcome> outcomes = backend.test(specimens, first.failure, tries_for(first.rate, first.failure));
  for (size_t index = 0; index < specimens.size(); ++index) {
    // Its neighbours in the lot may have cured it by accident.
    const bool is_in_doubt = specimens.size() > 1 && is_pass(outcomes[index].verdict);
    sightings[index].outcome = is_in_doubt ? backend.retest(specimens[index], first.failure) : outcomes[index];
    sightings[index].time = microseconds_now();
  }
  return sightings;
}

}  // namespace warpdiff
