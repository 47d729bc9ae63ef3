#pragma once

#include <string>

#include "corpus/record/ledger.h"

namespace warpdiff {

struct Marking {
  std::string id;
  Mark::Kind kind = Mark::Kind::kOpen;
  std::string note = {};
  std::string other_id = {};  // The finding that it is, or is not, a duplicate of.
};

// What to add to the record: the mark, and the links that join or part findings. InputError if an id is unknown, or
// the marking makes no sense.
Ledger news_of(const Marking& marking, const Ledger& record);

}  // namespace warpdiff
