#pragma once

#include <string>
#include <string_view>

#include "generator/ops/small_floats.h"
#include "generator/rng.h"

namespace warpdiff {

// What a user's buffer or value holds: a scalar, or a float that is narrower than any.
struct ElementType {
  Scalar scalar = Scalar::kU32;  // Or the unsigned integer of the narrow float's size.
  const ops::FloatFormat* narrow = nullptr;

  // InputError, listing the types, for any other name.
  static ElementType named(std::string_view name);

  [[nodiscard]] std::string_view name() const { return narrow != nullptr ? narrow->name : info(scalar).name; }
  [[nodiscard]] size_t bytes() const { return bytes_of(scalar); }
  [[nodiscard]] bool is_float() const { return narrow != nullptr || warpdiff::is_float(scalar); }
  [[nodiscard]] bool is_nan(Word bits) const;

  // A number, or 0x and the bits. Throws InputError.
  [[nodiscard]] Word parse(std::string_view text) const;
  [[nodiscard]] std::string describe(Word bits) const;

  [[nodiscard]] Word draw_boundary_rich(Rng& rng) const;
  // A float from -2 to 2, or an integer from 0 to 63.
  [[nodiscard]] Word draw_ordinary(Rng& rng) const;

  bool operator==(const ElementType&) const = default;
};

}  // namespace warpdiff
