#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

// Every reduction step makes this smaller, so reduction ends. It also says which of two forms is the canonical one.
struct Size {
  size_t bulk = 0;  // Statements, expressions and declarations.
  // Rare types and operations, attributes, constants and repeated inputs. Those that remain are thus known to matter.
  size_t oddness = 0;
  size_t clutter = 0;  // Unused slots, and slots or operands out of order.

  auto operator<=>(const Size&) const = default;
};

// The least odd operations, plainest first.
inline constexpr auto kPlainFamilies =
    std::to_array<std::string_view>({"cvt", "bits", "add", "xor", "eq", "lt", "not"});

// A hash of one small piece of a program, such as an operation together with its consumer. Edits elsewhere leave it be.
using Part = uint64_t;
using Parts = std::vector<Part>;  // Sorted and distinct.

struct Anatomy {
  Size size;
  size_t statements = 0;
  Parts parts;
};

Anatomy anatomy_of(const Program& program);

// Those of `parts` that `other` lacks.
Parts without(const Parts& parts, const Parts& other);

}  // namespace warpdiff
