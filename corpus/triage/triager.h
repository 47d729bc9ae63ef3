#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "corpus/triage/backend.h"
#include "corpus/triage/hit.h"
#include "corpus/triage/tracker.h"

namespace warpdiff {

struct Examination {
  enum class End : uint8_t {
    kExplained,
    kFlaky,        // It did not fail again.
    kDisputed,     // Every build contradicts the interpreter and nothing cures it, so the interpreter is suspect.
    kInterrupted,  // The backend said to stop.
  };

  End end = End::kExplained;
  std::vector<std::string> bugs = {};    // The ids of those that the hit holds.
  std::optional<Program> disputed = {};  // Reduced.
  std::vector<double> reduction_seconds = {};
};

// Takes failures to the record. For one thread.
class Triager {
 public:
  // Is given each bug that this triager announces, confirmed in fresh processes, to write its folder.
  using File = std::function<void(const Dossier&)>;

  Triager(Tracker& tracker, Backends backends, File file)
      : tracker_(tracker), backends_(std::move(backends)), file_(std::move(file)) {}

  // Reduces and groups until every bug in the hit is known.
  Examination examine(const Hit& hit);
  // Reduces a hit that has been recognised all the same. One of a known signature gives a pattern that avoids more of
  // the bug. One that only a remedy for a whole construct cures may prove to be another bug.
  Examination look_again(const Hit& hit);
  // Gathers the evidence that a recorded case lacks. If it then belongs to no announced bug, announces one as
  // first seen so many seconds into the campaign.
  Examination study_again(const CaseRef& recorded, double seconds);

 private:
  Tracker& tracker_;
  Backends backends_;
  File file_;
};

}  // namespace warpdiff
