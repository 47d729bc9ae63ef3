#include "runner/campaign/collector.h"

#include <fmt/format.h>

#include "corpus/store/corpus_pruning.h"
#include "generator/text/text.h"

namespace warpdiff {

Collector::Collector(const std::filesystem::path& campaign, const CoverageKey& coverage_key, const Warn& warn)
    : reader_(campaign, warn),
      writer_(campaign, coverage_key),
      coverage_(coverage_key),
      keeper_([this, campaign, warn](const std::stop_token& stop) { keep_corpus(campaign, warn, stop); }) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(1), [this] { return is_loaded_.load(); });
}

void Collector::keep_corpus(const std::filesystem::path& campaign, const Warn& warn, const std::stop_token& stop) {
  try {
    read_news(stop);
    std::unique_lock lock(mutex_);
    is_loaded_ = true;
    changed_.notify_all();
    while (!stop.stop_requested()) {
      lock.unlock();
      if (is_pruning_due(campaign)) prune_corpus(campaign, stop);
      lock.lock();
      changed_.wait_for(lock, stop, std::chrono::minutes(5), [] { return false; });
    }
  } catch (const std::exception& error) {
    warn(fmt::format("the corpus cannot be kept: {}", error.what()));
  }
}

void Collector::read_news(const std::stop_token& stop) {
  while (const std::optional<Segment> segment = stop.stop_requested() ? std::nullopt : reader_.next()) {
    const std::scoped_lock lock(mutex_);
    coverage_.recall(*segment);
  }
}

void Collector::collect(const std::string& strategy, const std::vector<Subject>& subjects, const BatchResult& result) {
  if (!is_loaded_) return;
  const std::scoped_lock lock(mutex_);
  for (size_t position = 0; position < subjects.size(); ++position) {
    const auto& [verdict, features] = result.readings[position];
    if (!is_pass(verdict) && !is_bug(verdict)) continue;
    const size_t fresh = coverage_.reach(strategy, features);
    const Subject& subject = subjects[position];
    if (fresh > 0 || (is_pass(verdict) && coverage_.lacks_holder(features)))
      coverage_.keep({print(subject.generated.program), features, verdict, subject.origin});
  }
}

void Collector::exchange() {
  if (!is_loaded_) return;
  const std::scoped_lock files_lock(files_mutex_);
  std::unique_lock lock(mutex_);
  Segment news = coverage_.take_news();
  lock.unlock();
  writer_.write(std::move(news));
  read_news({});
}

Counts Collector::counts() const {
  const std::scoped_lock lock(mutex_);
  return coverage_.counts();
}

}  // namespace warpdiff
