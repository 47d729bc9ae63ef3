#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "corpus/triage/knowledge.h"
#include "runner/campaign/batch.h"
#include "runner/campaign/collector.h"
#include "runner/campaign/hunts.h"
#include "runner/campaign/split.h"
#include "runner/guide/breed.h"
#include "runner/guide/guide.h"

namespace warpdiff {

// Decides what a campaign tests next, makes it, and learns from how that went. Thread-safe.
class Strategies {
 public:
  using Say = std::function<void(const std::string&)>;

  Strategies(const CampaignFolder& folder, const CampaignOptions& options, const Tally& earlier, const Say& say);

  [[nodiscard]] const std::vector<Hunt>& hunts() const { return hunts_; }

  // A claim that has no positions yet.
  Claim choose(const Split::PairPasses& pair_passes);
  // For a hunt whose tools do not work. False if it is the last.
  bool give_up(const Hunt& hunt);

  // What is discarded on the way is counted in `tally`.
  std::vector<Subject> make(const Claim& claim, const Knowledge& knowledge, Tally& tally);

  // `seconds` is all the time that the claim took.
  void learn(const Claim& claim, const std::vector<Subject>& subjects, const BatchResult& result, double seconds);

  // A bug that the campaign did not have. It is counted in `tally`.
  void hear_of_bug(const Announcement& finding, Tally& tally);

  // Such as "random 40%, sweep 60%"; by hunt if there are several.
  [[nodiscard]] std::string describe_split() const;

  // Writes what has been learnt, and reads what others have. Call every few seconds and at the end.
  void save();
  // Sets the figures that are not sums. Quick.
  void note_state(Tally& tally) const;

  [[nodiscard]] uint64_t pair_kernels_a_pass(const Hunt& hunt) const { return makers_.at(&hunt).pair_kernels_a_pass(); }

 private:
  [[nodiscard]] std::string_view main_build_of(const Hunt& hunt) const;
  // It is excluded from that build.
  [[nodiscard]] bool is_useless(const Program& program, const Hunt& hunt, const Knowledge& knowledge) const;
  // By chance, the more often the fewer bugs its profile and size have lately found.
  [[nodiscard]] bool is_out_of_favour(const Generated& generated, uint64_t seed) const;
  [[nodiscard]] Subject make_subject(const Claim& claim, uint64_t position, const Knowledge& knowledge) const;
  Subject make_mutant(const Claim& claim, uint64_t position, std::span<const Parents> orders,
                      const Knowledge& knowledge, Tally& tally);

  const std::string_view measured_build_;
  const bool may_skip_seeds_;  // Not if the user has asked for one strategy.
  const std::vector<Hunt> hunts_;
  std::map<const Hunt*, ProgramMaker> makers_;
  Nursery nursery_;
  Collector collector_;
  Guide guide_;

  mutable std::mutex mutex_;
  Yields yields_;
  Split split_;
};

}  // namespace warpdiff
