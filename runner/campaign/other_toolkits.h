#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "corpus/triage/knowledge.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Tries a campaign's own bugs on the toolkits that it does not hunt on, each case once. Thread-safe.
class OtherToolkits {
 public:
  struct Task {
    Toolkit toolkit;
    std::vector<CaseRef> cases;
  };

  OtherToolkits(std::vector<Toolkit> toolkits, const Testbed& testbed, std::function<void(const std::string&)> say);

  std::optional<Task> take(const std::shared_ptr<const Knowledge>& knowledge);
  // On the same GPU as `testbed`. A toolkit that does not work is named, and gets no further task.
  Ledger carry_out(const Task& task, Testbed testbed);

 private:
  void look_for_more(const Knowledge& knowledge);

  const Setting setting_;
  const std::function<void(const std::string&)> say_;

  std::mutex mutex_;  // For all below.
  std::vector<Toolkit> toolkits_;
  std::shared_ptr<const Knowledge> looked_at_;
  Labels seen_;  // Ids of cases.
  std::vector<Task> waiting_;
};

}  // namespace warpdiff
