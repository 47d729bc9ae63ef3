#include "generator/interp/races.h"

#include <tuple>
#include <utility>

namespace warpdiff::interp {
namespace {

bool is_read(Access access) { return access == Access::kRead || access == Access::kAsyncRead; }
bool is_write(Access access) { return access == Access::kWrite || access == Access::kAsyncWrite; }
bool is_async(Access access) { return access >= Access::kAsyncRead && access <= Access::kAsyncMbarrier; }

bool may_be_unordered(Access earlier, Access later) {
  if (later == Access::kPoll)
    return is_read(earlier) || earlier == Access::kSignalStore || earlier == Access::kSignalAdd;
  if (later == Access::kAsyncMbarrier) return earlier == Access::kMbarrier;
  if (is_read(later)) return is_read(earlier);
  return earlier == later && !is_write(later) && later != Access::kSignalStore;
}

Access between_clusters(Access access) {
  if (is_read(access) || access == Access::kPoll) return Access::kRead;
  return access >= Access::kFirstAtomic ? access : Access::kWrite;
}

}  // namespace

void RaceDetector::start_cluster(uint32_t stamp, uint32_t threads) {
  cluster_ = stamp;
  order_.start(threads);
  entries_.resize(1);
}

bool RaceDetector::comes_before(const Entry& entry, Thread thread, Access access) const {
  const bool needs_fence = is_async(access) && !is_async(entry.access);
  for (uint32_t lanes = entry.lanes; lanes != 0; lanes &= lanes - 1) {
    const Thread earlier = entry.warp * kLanesInWarp + std::countr_zero(lanes);
    const bool is_ordered =
        needs_fence ? order_.is_fenced(earlier, entry.epoch, thread) : order_.precedes(earlier, entry.epoch, thread);
    if (!is_ordered) return false;
  }
  return true;
}

bool RaceDetector::permits(const History& history, bool is_grid_wide, Thread thread, Access access) const {
  if (history.has_pending_write || (history.pending_reads > 0 && !is_read(access))) return false;
  if (is_grid_wide && !Usage(history.by_clusters).admit(grid_, cluster_, between_clusters(access))) return false;
  if (history.cluster != cluster_) return true;
  for (uint32_t at = history.latest; at != 0; at = entries_[at].earlier) {
    if (!may_be_unordered(entries_[at].access, access) && !comes_before(entries_[at], thread, access)) return false;
  }
  return true;
}

void RaceDetector::record(History& history, bool is_grid_wide, Thread thread, Access access) {
  if (is_grid_wide) std::ignore = history.by_clusters.admit(grid_, cluster_, between_clusters(access));
  // Whatever is ordered after a write is ordered after all that came before it.
  if (std::exchange(history.cluster, cluster_) != cluster_ || is_write(access)) history.latest = 0;
  record_beside(history, thread, access);
}

void RaceDetector::record_beside(History& history, Thread thread, Access access) {
  const Entry own = {thread / kLanesInWarp, 1U << thread % kLanesInWarp, order_.epoch_of(thread), access, 0};
  bool is_merged = false;
  for (uint32_t* link = &history.latest; *link != 0;) {
    Entry& entry = entries_[*link];
    if (entry.warp == own.warp && entry.access == access) {
      entry.lanes = entry.epoch == own.epoch ? entry.lanes | own.lanes : entry.lanes & ~own.lanes;
      is_merged |= entry.epoch == own.epoch;
    }
    if (entry.lanes == 0) {
      *link = entry.earlier;
    } else {
      link = &entry.earlier;
    }
  }
  if (is_merged) return;
  entries_.emplace_back(own).earlier = history.latest;
  history.latest = static_cast<uint32_t>(entries_.size() - 1);
}

}  // namespace warpdiff::interp
