#pragma once

#include <memory>
#include <string>
#include <vector>

#include "corpus/record/ledger.h"

namespace warpdiff {

// The cases that links join, with all that a ledger says of them. It is derived, and never stored as such.
struct Bug : Ledger {
  // A group of cases that has come apart from its finding is not, until a run has confirmed it.
  [[nodiscard]] bool is_announced() const { return !announcements().empty(); }
  // The announcement that names it: the first that is for filing, and that no user has called a duplicate. The
  // ids of the others are its aliases.
  [[nodiscard]] const Announcement& first() const;
  // False if all that was announced of it is the fault of a step that only warpdiff takes.
  [[nodiscard]] bool is_for_filing() const { return is_announced() && first().explanation.is_for_filing(); }
  // The latest that a user has given any of its findings.
  [[nodiscard]] Mark status() const;
  [[nodiscard]] bool has_id(const std::string& id) const;
  [[nodiscard]] std::vector<const DedupEvidence*> evidence() const;
};

// Those that are announced come first, in that order. Within one, foreign announcements come last.
std::vector<Bug> bugs_in(const Ledger& ledger);

// Whether a toolkit has been seen to get the one wrong and the other right.
bool fail_on_different_toolkits(const Ledger& one, const Ledger& other);

}  // namespace warpdiff
