#pragma once

#include "runner/process/wire.h"

namespace warpdiff::fakes {

// What a working GPU makes of one launch, for the fake driver, which can execute nothing. Both have an entry for each
// argument. An empty one matches anything, or changes nothing.
struct Answer {
  std::vector<Bytes> before;
  std::vector<Bytes> after;
};

inline auto fields_of(Answer& answer) { return std::tie(answer.before, answer.after); }

}  // namespace warpdiff::fakes
