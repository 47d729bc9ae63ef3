#include "generator/interp/happens_before.h"

#include <algorithm>

namespace warpdiff::interp {
namespace {

void join_into(std::vector<Epoch>& seen, const Clock& clock) {
  if (clock == nullptr) return;
  seen.resize(std::max(seen.size(), clock->size()));
  for (size_t thread = 0; thread < clock->size(); ++thread) seen[thread] = std::max(seen[thread], (*clock)[thread]);
}

}  // namespace

const Clock& Release::clock() {
  if (sealed_ == nullptr) sealed_ = std::make_shared<const std::vector<Epoch>>(seen_);
  return sealed_;
}

void HappensBefore::start(uint32_t threads) {
  epochs_.assign(threads, 0);
  clocks_.assign(threads, nullptr);
  proxy_fences_.clear();
}

Thread HappensBefore::new_agent() {
  epochs_.push_back(0);
  clocks_.emplace_back();
  return static_cast<Thread>(epochs_.size() - 1);
}

void HappensBefore::release(Thread thread, Release& into) {
  if (into.last_joined_ != clocks_[thread]) join_into(into.seen_, into.last_joined_ = clocks_[thread]);
  if (into.seen_.size() <= thread) into.seen_.resize(epochs_.size());
  into.seen_[thread] = ++epochs_[thread];
  into.sealed_.reset();
}

void HappensBefore::acquire(Thread thread, const Clock& clock) {
  if (clock == nullptr) return;
  if (last_join_.own != clocks_[thread] || last_join_.other != clock) {
    std::vector<Epoch> seen = *clock;
    join_into(seen, clocks_[thread]);
    last_join_ = {clocks_[thread], clock, std::make_shared<const std::vector<Epoch>>(std::move(seen))};
  }
  clocks_[thread] = last_join_.both;
}

void HappensBefore::synchronise(const Lanes& lanes, Thread first) {
  Release all;
  lanes.for_each([&](Lane lane) { release(first + lane, all); });
  lanes.for_each([&](Lane lane) { clocks_[first + lane] = all.clock(); });
}

bool HappensBefore::is_fenced(Thread earlier, Epoch epoch, Thread observer) const {
  const auto fences = proxy_fences_.find(earlier);
  if (fences == proxy_fences_.end()) return false;
  const auto next = std::ranges::upper_bound(fences->second, epoch);
  return next != fences->second.end() && precedes(earlier, *next, observer);
}

}  // namespace warpdiff::interp
