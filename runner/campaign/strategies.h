#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "corpus/triage/knowledge.h"
#include "runner/campaign/batch.h"
#include "runner/campaign/campaign.h"
#include "runner/campaign/collector.h"
#include "runner/campaign/split.h"
#include "runner/guide/breed.h"
#include "runner/guide/guide.h"

namespace warpdiff {

// Programs that one thread has taken on.
struct Claim {
  const SourceInfo* source;
  uint64_t first;
  uint64_t count;
};

// Decides what a campaign tests next, makes it, and learns from how that went. Thread-safe.
class Strategies {
 public:
  using Say = std::function<void(const std::string&)>;

  Strategies(const CampaignFolder& folder, const CampaignOptions& options, const Say& say);

  // The source for one claim. `pairs_done` is the share of the sweep's first
  // pass.
  const SourceInfo& choose(double pairs_done);

  // What is discarded on the way is counted in `tally`.
  std::vector<Subject> make(const Claim& claim, const Knowledge& knowledge, Tally& tally);

  // `seconds` is all the time that the claim took.
  void learn(const Claim& claim, const std::vector<Subject>& subjects, const BatchResult& result, double seconds);

  // A bug that the campaign did not have. It is counted in `tally`.
  void hear_of_bug(const Announcement& finding, Tally& tally);

  // Such as "random 40%, sweep 60%".
  [[nodiscard]] std::string describe_split() const;

  // Writes what has been learnt, and reads what others have. Call every few seconds and at the end.
  void save();
  // Sets the figures that are not sums. Quick.
  void note_state(Tally& tally) const;

  [[nodiscard]] uint64_t pair_kernels_a_pass() const { return maker_.pair_kernels_a_pass(); }

 private:
  // It is excluded from the build that matters most.
  [[nodiscard]] bool is_useless(const Program& program, const Knowledge& knowledge) const;
  [[nodiscard]] Subject make_subject(const SourceInfo& source, uint64_t position, const Knowledge& knowledge) const;
  Subject make_mutant(const SourceInfo& source, uint64_t position, std::span<const Parents> orders,
                      const Knowledge& knowledge, Tally& tally);
  [[nodiscard]] Counts percents() const;

  const std::string_view measured_build_;
  const ProgramMaker maker_;
  Nursery nursery_;
  Collector collector_;
  Guide guide_;

  mutable std::mutex mutex_;
  Split split_;
};

}  // namespace warpdiff
