#include "generator/launch/elements.h"

#include <algorithm>
#include <cstring>

namespace warpdiff {

Word element_of(const Bytes& buffer, Scalar type, size_t index) {
  Word value = 0;
  const size_t width = bytes_of(type);
  if ((index + 1) * width <= buffer.size()) std::memcpy(&value, &buffer[index * width], width);
  return value;
}

Scalar bits_type(const Type& type) {
  const int bytes = type.record.empty() ? bytes_of(type.scalar) : 1;
  return *std::ranges::find_if(kIntegers, [&](Scalar one) { return !is_signed(one) && bytes_of(one) == bytes; });
}

}  // namespace warpdiff
