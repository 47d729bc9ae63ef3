#include "generator/ir/boundary.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "generator/ir/float_bits.h"

namespace warpdiff {
namespace {

constexpr auto kBoundaryBytes = std::to_array<Word>({0x00, 0x00, 0x01, 0x7f, 0x80, 0x81, 0xfe, 0xff, 0xff});
// With the ones, infinities and smallest normals of half and bfloat16.
constexpr auto kBoundaryHalves = std::to_array<Word>({0x0000, 0x0000, 0x0001, 0x00ff, 0x0080, 0x7fff, 0x8000, 0x8000,
                                                      0x8001, 0xff80, 0xffff, 0xffff, 0x3c00, 0x7c00, 0x3f80, 0x0400});

std::vector<Word> integer_boundaries(Scalar type) {
  std::vector<Word> values;
  const auto add = [&](Word value) {
    value = truncate(value, type);
    if (std::ranges::find(values, value) == values.end()) values.push_back(value);
  };
  for (const int small : {0, 1, -1, 2, -2, 3, 7, 8, 15, 16, 31, 32, 63, 64}) add(small);
  for (const int width : {8, 16, 24, 32, 64}) {
    if (width > bits_of(type)) break;
    const Word sign = Word{1} << (width - 1);
    for (const Word value : {sign - 1, sign, -sign, -sign + 1, low_mask(width), low_mask(width) + 1}) add(value);
  }
  return values;
}

template <typename Real>
std::vector<Word> float_boundaries(Scalar type) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Word> values;
  for (const double value : std::initializer_list<double>{0, 1, 0.5, 1.5, 2, 2.5, 128, 0x1p31, Limits::denorm_min(),
                                                          Limits::min(), Limits::max(), Limits::infinity()}) {
    values.push_back(from_real(value, type));
    values.push_back(from_real(-value, type));
  }
  for (const double value :
       std::initializer_list<double>{3, 0.1, 255, 256, 32767, 65504, 65535, 0x1p32, 0x1p63, 1 / Limits::epsilon(),
                                     Limits::epsilon() / 2, 1 + Limits::epsilon(), 1 - Limits::epsilon() / 2,
                                     Limits::min() - Limits::denorm_min(), Limits::quiet_NaN()}) {
    values.push_back(from_real(value, type));
  }
  return values;
}

// Each field of the word is a boundary value or, now and then, random.
Word mix_of_fields(int bits, int field_bits, std::span<const Word> fields, Rng& rng) {
  Word value = 0;
  for (int shift = 0; shift < bits; shift += field_bits) {
    value |= (rng.percent(75) ? rng.pick(fields) : rng.next() & low_mask(field_bits)) << shift;
  }
  return value;
}

Word rich_integer(Scalar type, Rng& rng) {
  const int bits = bits_of(type);
  const uint32_t form = rng.below(100);
  if (form < 25) return rng.pick(boundary_values(type));
  if (form < 33) {
    const Word near = rng.pick(boundary_values(type));
    return near + rng.between(-2, 2);
  }
  if (form < 41) {
    const Word bit = Word{1} << rng.below(bits);
    return rng.pick({bit, bit - 1, -bit, ~bit});
  }
  if (form < 49) return mix_of_fields(bits, 8, kBoundaryBytes, rng);
  if (form < 57) return mix_of_fields(bits, 16, kBoundaryHalves, rng);
  if (form < 67) return rng.between(-16, 40);
  const Word random = rng.next();
  return form < 75 ? sign_extend(random, rng.between(1, bits)) : random;
}

Word rich_float(Scalar type, Rng& rng) {
  const uint32_t form = rng.below(100);
  if (form < 25) return rng.pick(boundary_values(type));
  if (form < 35) {
    const Word near = rng.pick(boundary_values(type));
    return near + rng.between(-2, 2);
  }
  if (form < 55) return from_real(rng.between(-64, 64) / 4.0, type);
  if (form < 65) return from_real(static_cast<int32_t>(rich_integer(Scalar::kI32, rng)), type);
  const Word random = rng.next();
  // Random bits are nearly all huge or tiny, and two of them would seldom round when added.
  if (form < 88) return from_real(std::ldexp(static_cast<int64_t>(random), rng.between(-70, -40)), type);
  return random;
}

}  // namespace

std::span<const Word> boundary_values(Scalar type) {
  static const auto kValues = [] {
    std::array<std::vector<Word>, kScalars.size()> values;
    for (const ScalarInfo& row : kScalars) {
      if (!row.is_float) values[static_cast<size_t>(row.scalar)] = integer_boundaries(row.scalar);
    }
    values[static_cast<size_t>(Scalar::kF32)] = float_boundaries<float>(Scalar::kF32);
    values[static_cast<size_t>(Scalar::kF64)] = float_boundaries<double>(Scalar::kF64);
    return values;
  }();
  return kValues[static_cast<size_t>(type)];
}

Word boundary_rich(Scalar type, Rng& rng) {
  if (type == Scalar::kBool) return rng.below(2);
  return truncate(is_float(type) ? rich_float(type, rng) : rich_integer(type, rng), type);
}

}  // namespace warpdiff
