#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpdiff {

// Says that two cases are one bug, or that they are not. A later link between the same two replaces an earlier one,
// unless only the earlier is a user's.
struct Link {
  // The strongest first.
  enum class Ground : uint8_t {
    kUser,
    kIdentity,    // The compiler did the very same with both, or one was reduced to the other.
    kExperiment,  // It gives way where the two fail on different toolkits.
  };

  std::string one;
  std::string other;
  Ground ground = Ground::kExperiment;
  std::string why = {};
  bool is_same = true;
  int64_t time = 0;  // As a sighting's.
};

// Stored links depend on these words.
inline constexpr const char* kReducesToIt = "reduces to it";
inline constexpr auto kGroundNames = std::to_array<std::string_view>({"user", "identity", "experiment"});

}  // namespace warpdiff
