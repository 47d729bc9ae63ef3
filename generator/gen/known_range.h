#pragma once

#include "generator/ir/expr.h"

namespace warpdiff {

struct Interval {
  __int128 low;
  __int128 high;

  [[nodiscard]] bool within(const Interval& outer) const { return low >= outer.low && high <= outer.high; }
  bool operator==(const Interval&) const = default;
};

// All the values of an integer type or bool.
Interval full_range(Scalar type);

// Bounds on an integer or bool expression, from its form alone.
Interval known_range(const Expr& expr);

}  // namespace warpdiff
