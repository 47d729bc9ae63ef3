#include "runner/campaign/leases.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <utility>

namespace warpdiff {
namespace {

constexpr double kShortestLeaseSeconds = 2;
constexpr double kLongestLeaseSeconds = 6;
constexpr size_t kMostRangesKept = 64;

// Each architecture needs every pair, and a pair that was only compiled is still untested on a GPU.
std::string sweep_of(const Setting& setting) {
  return fmt::format("{}{}", setting.arch.name(), setting.gpu.empty() ? "-compile-only" : "");
}

std::string pool_name(const SourceInfo& source, const Setting& setting, const std::string& hunted) {
  std::string name(source.unit);
  std::ranges::replace(name, ' ', '-');
  return source.is_walk() ? fmt::format("{}-{}{}{}", name, sweep_of(setting), hunted.empty() ? "" : "-", hunted) : name;
}

// Where the tallies say that a source has got to, for a folder that has no pool for it.
Positions recorded_positions(const CampaignFolder& folder, std::span<const RunRecord> runs, const Setting& setting) {
  const Tally before_runs = folder.tally({});
  std::vector<Tally> parts = {{.next = before_runs.next}};
  if (!before_runs.executed && !setting.gpu.empty()) parts.front().next.pair_kernel = 0;
  for (const RunRecord& run : runs) {
    parts.push_back({.next = run.tally.next});
    if (sweep_of(run.setting) != sweep_of(setting)) parts.back().next.restart_walks();
  }
  return merged(parts).next;
}

}  // namespace

Leases::Leases(const CampaignFolder& folder, std::span<const RunRecord> earlier, const Setting& setting,
               std::span<const SourceInfo* const> sources, std::optional<uint64_t> seed, const std::string& hunted)
    : next_(recorded_positions(folder, earlier, setting)) {
  if (!hunted.empty()) next_.restart_walks();
  for (const SourceInfo* source : sources) {
    uint64_t& next = next_.*source->position;
    if (!source->is_walk() && next == 0) next = seed.value_or(std::random_device()());
    const PositionPool pool(folder.root() / "positions" / pool_name(*source, setting, hunted), next);
    if (!source->is_walk() && seed) pool.move_to(*seed);
    next = pool.next();
    leases_.emplace(source->source, Lease{pool});
  }
}

Range Leases::take(const SourceInfo& source, uint64_t most) {
  const std::scoped_lock taking(taking_);
  Lease& lease = leases_.at(source.source);
  while (lease.unused.count == 0) {
    if (lease.age && lease.age->seconds() < kShortestLeaseSeconds) lease.batches *= 2;
    if (lease.age && lease.age->seconds() > kLongestLeaseSeconds) lease.batches -= lease.batches / 2;
    lease.unused = lease.pool.take(lease.batches * source.batch);
    lease.age.emplace();
  }
  const Range range = {lease.unused.first, std::min(most, lease.unused.count)};
  lease.unused = {range.first + range.count, lease.unused.count - range.count};
  const std::scoped_lock lock(mutex_);
  next_.*source.position = std::max(next_.*source.position, lease.unused.first);
  return range;
}

void Leases::note_tested(const SourceInfo& source, Range range) {
  const std::scoped_lock lock(mutex_);
  std::vector<Range>& ranges = tested_[std::string(source.unit)];
  std::erase_if(ranges, [&](const Range& other) {
    const bool is_before = other.first + other.count == range.first;
    if (!is_before && range.first + range.count != other.first) return false;
    range = {is_before ? other.first : range.first, range.count + other.count};
    return true;
  });
  ranges.push_back(range);
  if (ranges.size() > kMostRangesKept) ranges.erase(ranges.begin());
}

void Leases::give_back(const SourceInfo& source, Range range) {
  const std::scoped_lock taking(taking_);
  Lease& lease = leases_.at(source.source);
  if (range.first + range.count == lease.unused.first) {
    lease.unused = {range.first, range.count + lease.unused.count};
  } else {
    lease.pool.give_back(range);
  }
}

void Leases::give_back_unused() {
  const std::scoped_lock taking(taking_);
  for (auto& [source, lease] : leases_) lease.pool.give_back(std::exchange(lease.unused, {}));
}

Positions Leases::next() const {
  const std::scoped_lock lock(mutex_);
  return next_;
}

std::map<std::string, std::vector<Range>> Leases::tested() const {
  const std::scoped_lock lock(mutex_);
  return tested_;
}

}  // namespace warpdiff
