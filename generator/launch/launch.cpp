#include "generator/launch/launch.h"

#include <string_view>

#include "generator/rng.h"

namespace warpdiff {

Digest digest_of(const Outputs& outputs) {
  Digest digest = 0;
  for (const Bytes& buffer : outputs) {
    const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), buffer.size());
    digest = combine(digest, std::hash<std::string_view>{}(bytes));
  }
  return digest;
}

}  // namespace warpdiff
