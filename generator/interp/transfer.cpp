#include "generator/interp/transfer.h"

namespace warpdiff::interp {

Transfer::Transfer(const std::optional<Region>& source, const Region& destination, bool is_bulk)
    : source_(source), destination_(destination), is_bulk_(is_bulk) {
  if (source) hold(*source, false);
  hold(destination, true);
}

void Transfer::hold(const Region& region, bool writes) const {
  const Object& object = region.object();
  if (!object.is_read_only && (object.histories == nullptr || object.family_histories != nullptr)) {
    refuse(region.lane, "a copy cannot use an output row, or global memory that children may write", region.where);
  }
  region.for_each_history([&](History& history) {
    history.has_pending_write = writes;
    history.pending_reads += writes ? 0 : 1;
  });
  if (object.space == Space::kShared) ++region.memory->presence().pending_reads;
}

void Transfer::let_go(const Region& region, bool writes, Thread by) const {
  const bool is_shared = region.object().space == Space::kShared;
  const Access read = is_bulk_ ? Access::kAsyncRead : Access::kRead;
  const Access write = is_bulk_ ? Access::kAsyncWrite : Access::kWrite;
  RaceDetector& races = region.memory->races();
  region.for_each_history([&](History& history) {
    history.has_pending_write = false;
    history.pending_reads -= writes ? 0 : 1;
    races.record(history, !is_shared, by, writes ? write : read);
  });
  if (!is_shared) return;
  --region.memory->presence().pending_reads;
  if (!region.memory->is_own_thread(by)) races.record(region.memory->presence(), false, by, Access::kRead);
}

void Transfer::end_reading(Thread by) {
  if (source_) let_go(*source_, false, by);
  source_.reset();
}

void Transfer::end(Thread by) {
  end_reading(by);
  let_go(destination_, true, by);
}

void TransferGroups::wait(size_t left, Thread by) {
  for (; committed_.size() > left; committed_.pop_front()) {
    for (Transfer& transfer : committed_.front()) transfer.end(by);
  }
}

void TransferGroups::wait_for_reading(size_t left, Thread by) {
  for (size_t group = 0; group + left < committed_.size(); ++group) {
    for (Transfer& transfer : committed_[group]) transfer.end_reading(by);
  }
}

std::vector<Transfer> TransferGroups::take_all() {
  std::vector<Transfer> all = std::exchange(open_, {});
  for (std::vector<Transfer>& group : committed_) {
    all.insert(all.end(), group.begin(), group.end());
    group.clear();
  }
  return all;
}

}  // namespace warpdiff::interp
