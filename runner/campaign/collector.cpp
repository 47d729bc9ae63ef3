#include "runner/campaign/collector.h"

#include <utility>

#include "generator/text/text.h"

namespace warpdiff {

Collector::Collector(const std::filesystem::path& campaign, const CoverageKey& coverage_key, const Warn& warn)
    : warn_(warn), reader_(campaign, warn), writer_(campaign, coverage_key), coverage_(coverage_key) {
  exchange();
}

size_t Collector::collect(const std::string& strategy, const std::vector<Subject>& subjects,
                          const BatchResult& result) {
  const std::scoped_lock lock(mutex_);
  size_t found = 0;
  for (size_t position = 0; position < subjects.size(); ++position) {
    const auto& [verdict, features] = result.readings[position];
    if (!is_pass(verdict) && !is_bug(verdict)) continue;
    const size_t fresh = coverage_.reach(strategy, features);
    const Subject& subject = subjects[position];
    if (fresh > 0 || (is_pass(verdict) && coverage_.lacks_holder(features)))
      coverage_.keep({print(subject.generated.program), features, verdict, subject.origin});
    found += fresh;
  }
  return found;
}

void Collector::exchange() {
  const std::scoped_lock files_lock(files_mutex_);
  std::unique_lock lock(mutex_);
  Segment news = coverage_.take_news();
  lock.unlock();
  if (!writer_.write(std::move(news)) && std::exchange(has_room_, false)) {
    warn_("the corpus is full; no more programs are added to it");
  }
  while (const std::optional<Segment> segment = reader_.next()) {
    const std::scoped_lock briefly(mutex_);
    coverage_.recall(*segment);
  }
}

Counts Collector::counts() const {
  const std::scoped_lock lock(mutex_);
  return coverage_.counts();
}

}  // namespace warpdiff
