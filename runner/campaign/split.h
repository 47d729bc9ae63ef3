#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "runner/campaign/sources.h"

namespace warpdiff {

// Divides the cores that fuzz among the strategies, by what each has lately yielded for its time.
class Split {
 public:
  // Without a GPU the pairs get no favour, since what they find is wrong code.
  Split(std::vector<const SourceInfo*> sources, int jobs, bool has_gpu);

  // The source that is furthest behind its share. `pairs_done` is the share of the sweep's first pass.
  const SourceInfo& choose(double pairs_done);
  // For one chosen batch.
  void charge(const SourceInfo& source, double seconds, size_t new_features);
  void credit_bug(std::string_view strategy);

  // By strategy. They add up to 1.
  [[nodiscard]] std::map<std::string_view, double> shares() const;

 private:
  struct Record {
    double seconds = 0;
    double yield = 0;
  };

  [[nodiscard]] double share_of(const SourceInfo& source) const;

  std::vector<const SourceInfo*> sources_;
  double half_life_;  // In core seconds.
  bool has_gpu_;
  bool is_first_pass_ = true;
  std::map<std::string_view, Record> records_;
  std::map<Source, double> turns_;  // Seconds spent, each divided by the share at the time.
};

}  // namespace warpdiff
