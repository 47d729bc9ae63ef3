#include "generator/launch/launch.h"

#include <string_view>

#include "generator/rng.h"

namespace warpdiff {

Digest extend_digest(Digest digest, std::span<const uint8_t> buffer) {
  const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  return combine(digest, std::hash<std::string_view>{}(bytes));
}

Digest digest_of(const Outputs& outputs) {
  Digest digest = 0;
  for (const Bytes& buffer : outputs) digest = extend_digest(digest, buffer);
  return digest;
}

}  // namespace warpdiff
