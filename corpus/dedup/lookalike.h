#pragma once

#include <span>
#include <string>
#include <vector>

#include "corpus/record/bug.h"

// Holds the failure of a user's file against known bugs. Such a file cannot be reduced and varied as a case is, so
// there is less to go by than for a link.
namespace warpdiff {

struct FileSymptoms {
  std::string toolkit;
  Outcome outcome;
  // Its stage and PTX. With a twin, the PTX is only that around the value which the twin hides.
  DedupEvidence evidence;
  Labels words = {};  // The names in the source around that value.
};

struct Lookalike {
  const Bug* bug = nullptr;
  std::string reason;
  int weight = 0;
  bool is_doubtful = false;
};

// Those that are alike in the most ways; more than one if that does not decide. None that the toolkit is known to lack.
std::vector<Lookalike> lookalikes_of(const FileSymptoms& symptoms, std::span<const Bug> bugs);

}  // namespace warpdiff
