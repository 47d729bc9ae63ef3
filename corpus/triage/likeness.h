#pragma once

#include <span>

#include "corpus/finding.h"

namespace warpdiff {

// A reason, needing no compile, to take two reduced forms of wrong code from one stage for one bug.
struct Likeness {
  bool (*holds)(const Example&, const Example&);  // Enough one way round.
  const char* reason;
};

// The surest first.
std::span<const Likeness> all_likenesses();

// How many builds get one right and the other wrong. The faulty pass of a compiler decides which builds fail.
size_t builds_apart(const Example& one, const Example& other);

}  // namespace warpdiff
