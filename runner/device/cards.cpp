#include "runner/device/cards.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace warpdiff {
namespace {

// A miscompile that shows only sometimes is flaky on all cards alike, and must retire none.
constexpr uint64_t kFlakyResultsForgiven = 10;
constexpr uint64_t kTimesTheOthersForgiven = 4;

}  // namespace

Cards::Cards(std::span<const Gpu> gpus, Say say) : say_(std::move(say)) {
  for (const Gpu& gpu : gpus) members_.push_back({Card(gpu)});
}

size_t Cards::place_of(const Gpu& gpu) const {
  return std::ranges::find(members_, gpu.index, [](const Member& member) { return member.card.gpu.index; }) -
         members_.begin();
}

size_t Cards::place_after(size_t place) const {
  size_t next = (place + 1) % members_.size();
  while (!members_[next].retired_as.empty()) next = (next + 1) % members_.size();
  return next;
}

Card Cards::after(const Gpu& gpu) const {
  const std::scoped_lock lock(mutex_);
  return members_[place_after(place_of(gpu))].card;
}

void Cards::retire(size_t place, const std::string& as, const std::string& why) {
  Member& member = members_[place];
  if (!member.retired_as.empty() || place_after(place) == place) return;
  member.retired_as = as;
  say_(fmt::format("{} is {}, and the others take its work: {}", member.card.gpu.label(), as, why));
}

void Cards::note_loss(const Gpu& gpu, const std::string& why) {
  const std::scoped_lock lock(mutex_);
  retire(place_of(gpu), "lost", why);
}

void Cards::note_flaky(const Gpu& gpu) {
  const std::scoped_lock lock(mutex_);
  const size_t place = place_of(gpu);
  const uint64_t count = ++members_[place].flaky_results;
  if (count == 1) say_(fmt::format("flaky: {} gave a failure that did not repeat", gpu.label()));
  uint64_t most_elsewhere = 0;
  for (const Member& other : members_) {
    if (&other != &members_[place] && other.retired_as.empty()) {
      most_elsewhere = std::max(most_elsewhere, other.flaky_results);
    }
  }
  if (count > kFlakyResultsForgiven + kTimesTheOthersForgiven * most_elsewhere) {
    retire(place, "retired", fmt::format("{} programs failed on it alone", count));
  }
}

Counts Cards::health() const {
  const std::scoped_lock lock(mutex_);
  Counts events;
  for (const auto& [card, flaky_results, retired_as] : members_) {
    for (const auto& executor : std::set{card.executor, card.bulk_executor, card.quarantine})
      events["executors replaced"] += executor->replacements();
    events["flaky results on " + card.gpu.label()] = flaky_results;
    if (!retired_as.empty()) events[fmt::format("{} {}", card.gpu.label(), retired_as)] = 1;
  }
  std::erase_if(events, [](const auto& event) { return event.second == 0; });
  return events;
}

}  // namespace warpdiff
