#pragma once

#include <span>
#include <string_view>

#include "generator/sweep/draft.h"

namespace warpdiff {

// A row, with the operand that a context supplies.
struct Placement {
  Socket socket;
  Sides sides;
};

// Surroundings from which ptxas learns something about an operand or a result.
struct SweepContext {
  std::string_view name;
  void (*add)(Draft&, const Placement&);  // Statements that end in a store.
  Feature feature;
};

std::span<const SweepContext> all_contexts();

}  // namespace warpdiff
