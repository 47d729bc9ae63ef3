#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "generator/rng.h"

namespace warpdiff {

// Sixteen hex digits that depend on the text and on nothing else. Stored names depend on them.
inline std::string long_hash(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text) hash = combine(hash, static_cast<unsigned char>(letter));
  return fmt::format("{:016x}", hash);
}

inline std::string short_hash(std::string_view text) { return long_hash(text).substr(0, 8); }

}  // namespace warpdiff
