#pragma once

#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "corpus/reduce/candidate.h"

namespace warpdiff {

// Roughly what asking costs, in milliseconds. Only the ratios matter.
inline constexpr double kCallCost = 25;
constexpr double specimen_cost(size_t statements) { return 3 + 0.8 * static_cast<double>(statements); }

// Hands out every candidate for a program once, those first that promise to remove the most for the time they take.
// It learns from the answers: what removes all that a refused candidate removed will hardly do better.
class Agenda {
 public:
  Agenda(size_t largest_batch, bool may_slip);

  // Starts over with a smaller program, which must outlive the next call of this.
  void begin(const Program& program);
  std::optional<Candidate> next();

  // Until told otherwise by `note_success`, a candidate that was asked about counts as refused. That spreads a batch
  // over the program.
  void note_asked(const Candidate& candidate);
  void note_success(const Candidate& candidate);
  void note_unusable(const Candidate& candidate);

 private:
  struct Entry {
    Candidate candidate;
    double promise;  // From 1 down, as refusals speak against it.
  };
  struct Record {
    double expected = 1;
    double actual = 1;
  };

  bool open_next_stage();
  void add(Candidate candidate);
  [[nodiscard]] double promise_after(const Parts& refused, const Candidate& candidate) const;
  [[nodiscard]] double share_kept(const Candidate& candidate) const;
  [[nodiscard]] std::pair<bool, double> priority_of(const Entry& entry);

  double call_share_;
  bool may_slip_;
  const Program* program_ = nullptr;
  Anatomy anatomy_;
  size_t stages_opened_ = 0;
  double listing_debt_ = 0;  // The cost of listing this program's candidates, less that of asking about them.
  std::vector<Entry> entries_;
  std::vector<Parts> refused_;  // What each refused candidate removed, as far as the program still has it.
  std::unordered_set<Part> unusable_;
  std::map<const Pass*, Record> successes_;
};

}  // namespace warpdiff
