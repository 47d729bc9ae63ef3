#include "runner/campaign/other_toolkits.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/record/standing.h"
#include "corpus/triage/recheck.h"
#include "runner/harness/triage_backend.h"
#include "runner/machine_error.h"

namespace warpdiff {

OtherToolkits::OtherToolkits(std::vector<Toolkit> toolkits, const Testbed& testbed,
                             std::function<void(const std::string&)> say)
    : setting_(testbed.setting()), say_(std::move(say)), toolkits_(std::move(toolkits)) {
  std::erase_if(toolkits_, [&](const Toolkit& toolkit) { return !toolkit.supports(testbed.arch); });
}

void OtherToolkits::look_for_more(const Knowledge& knowledge) {
  std::vector<std::vector<CaseRef>> untried(toolkits_.size());
  for (const Bug& bug : knowledge.bugs) {
    if (!bug.is_announced() || bug.first().is_foreign || !bug.is_for_filing()) continue;
    for (const auto& [id, one] : bug.cases()) {
      if (!seen_.insert(id).second) continue;
      for (size_t index = 0; index < toolkits_.size(); ++index) {
        const Setting there = {toolkits_[index].name(), setting_.arch};
        if (standing_in(there, *one, bug) == Standing::kNotTried) untried[index].push_back(one);
      }
    }
  }
  for (size_t index = 0; index < toolkits_.size(); ++index) {
    for (std::vector<CaseRef>& lot : lots_of(untried[index])) waiting_.push_back({toolkits_[index], std::move(lot)});
  }
}

std::optional<OtherToolkits::Task> OtherToolkits::take(const std::shared_ptr<const Knowledge>& knowledge) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty() && std::exchange(looked_at_, knowledge) != knowledge) look_for_more(*knowledge);
  if (waiting_.empty()) return std::nullopt;
  Task task = std::move(waiting_.back());
  waiting_.pop_back();
  return task;
}

Ledger OtherToolkits::carry_out(const Task& task, Testbed testbed) {
  testbed.toolkit = task.toolkit;
  Ledger news;
  try {
    Harness harness(std::move(testbed));
    for (const Sighting& sighting : recheck(task.cases, backends_on(harness))) news.add(sighting);
  } catch (const GpuLost&) {
    throw;
  } catch (const MachineError& error) {
    const std::scoped_lock lock(mutex_);
    const auto is_it = [&](const Toolkit& toolkit) { return toolkit.nvrtc == task.toolkit.nvrtc; };
    std::erase_if(waiting_, [&](const Task& other) { return is_it(other.toolkit); });
    if (std::erase_if(toolkits_, is_it) > 0)
      say_(fmt::format("bugs are no longer tried on another toolkit: {}", error.what()));
  }
  return news;
}

}  // namespace warpdiff
