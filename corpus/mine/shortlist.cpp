#include "corpus/mine/shortlist.h"

#include <algorithm>
#include <utility>

#include "corpus/mine/cover.h"

namespace warpdiff {
namespace {

// A program may fail to deliver, and the poorer of two may be the better beside those that are still to come.
constexpr size_t kCandidatesForATest = 16;

}  // namespace

Shortlist::Shortlist(CompilerFeatures had, size_t most_tests, size_t bytes)
    : had_(std::move(had)), most_tests_(most_tests), most_bytes_(bytes) {}

CompilerFeatures Shortlist::sorted(const Set& features) {
  CompilerFeatures all(features.begin(), features.end());
  std::ranges::sort(all);
  return all;
}

void Shortlist::add(CorpusEntry entry, bool is_usable) {
  ++programs_;
  features_.insert(entry.features.begin(), entry.features.end());
  if (is_pass(entry.verdict)) features_of_passing_.insert(entry.features.begin(), entry.features.end());
  if (!is_usable) return;
  bytes_ += entry.bytes();
  entries_.push_back(std::move(entry));
  if (bytes_ > most_bytes_) shrink();
}

std::vector<CorpusEntry> Shortlist::take() {
  std::ranges::stable_sort(entries_, {}, [](const CorpusEntry& entry) { return entry.text.size(); });
  bytes_ = 0;
  return std::exchange(entries_, {});
}

void Shortlist::shrink() {
  std::vector<CorpusEntry> all = take();
  std::vector<CompilerFeatures> sets;
  for (const CorpusEntry& entry : all) sets.push_back(entry.features);
  for (const Pick& pick : small_cover(sets, lacking_in(had_, features()))) {
    if (entries_.size() / kCandidatesForATest >= most_tests_) break;
    bytes_ += entries_.emplace_back(std::move(all[pick.index])).bytes();
  }
  most_bytes_ = std::max(most_bytes_, 2 * bytes_);
}

}  // namespace warpdiff
