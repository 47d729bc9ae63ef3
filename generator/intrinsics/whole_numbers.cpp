#include "generator/intrinsics/whole_numbers.h"

#include <cmath>

namespace warpdiff::intrinsics {

std::optional<int64_t> whole_number(const ops::FloatFormat& format, Word bits, int64_t limit) {
  const double value = format.bits == kDouble.bits ? std::bit_cast<double>(bits) : ops::decode(format, bits);
  if (!(std::abs(value) <= static_cast<double>(limit)) || value != std::trunc(value)) return std::nullopt;
  if (value == 0 && std::signbit(value)) return std::nullopt;
  return static_cast<int64_t>(value);
}

Word bits_of_whole_number(const ops::FloatFormat& format, int64_t number) {
  const auto value = static_cast<double>(number);
  return format.bits == kDouble.bits ? std::bit_cast<Word>(value) : ops::encode(format, value);
}

Parameter packed_whole_numbers(Scalar type, const ops::FloatFormat& format, int64_t low, int64_t step, bool has_sign) {
  const Word set = bits_of_whole_number(format, low);
  const Word free = (bits_of_whole_number(format, 2 * low - step) ^ set) | (has_sign ? format.sign_bit() : 0);
  Parameter packed = {.value = {type}, .free_bits = 0};
  for (int shift = 0; shift < bits_of(type); shift += format.bits) {
    packed.free_bits |= free << shift;
    packed.set_bits |= set << shift;
  }
  return packed;
}

}  // namespace warpdiff::intrinsics
