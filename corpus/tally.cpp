#include "corpus/tally.h"

namespace warpdiff {

void Tally::add(const Tally& more) {
  for (Counts Tally::*counts : {&Tally::programs, &Tally::statements, &Tally::live_statements, &Tally::hits,
                                &Tally::core_milliseconds, &Tally::verdicts, &Tally::examinations, &Tally::hits_by_bug,
                                &Tally::generated, &Tally::interpreted, &Tally::reduction_seconds}) {
    for (const auto& [key, count] : more.*counts) (this->*counts)[key] += count;
  }
  ptx_opcodes.insert(more.ptx_opcodes.begin(), more.ptx_opcodes.end());
  sass_opcodes.insert(more.sass_opcodes.begin(), more.sass_opcodes.end());
}

void Tally::note_moment(uint64_t bugs) {
  constexpr size_t kMoments = 256;
  const size_t count = timeline.size();
  if (count >= 2 && seconds - timeline[count - 2].seconds < seconds / kMoments) timeline.pop_back();
  timeline.push_back({seconds, total(programs), total(hits), bugs});
}

uint64_t count_of(const Counts& counts, const std::string& key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

uint64_t total(const Counts& counts) {
  uint64_t sum = 0;
  for (const auto& [key, count] : counts) sum += count;
  return sum;
}

}  // namespace warpdiff
