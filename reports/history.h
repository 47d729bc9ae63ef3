#pragma once

#include <optional>
#include <span>
#include <string>

#include "corpus/verdict.h"

// A bug across toolkits.
namespace warpdiff {

enum class Standing : uint8_t { kGood, kBad, kCannotTell };

inline constexpr auto kStandingNames = std::to_array<std::string_view>({"good", "bad", "cannot tell"});

// `traced` is how the bug shows, if that is known. A toolkit is good only if it got far enough to have shown it.
Standing standing_of(Verdict verdict, std::optional<Verdict> traced);

struct ToolkitResult {
  std::string toolkit;
  Standing standing;
};

// Where the bug appears and where it is fixed, a line each. The results go from oldest to newest.
std::string describe_history(std::span<const ToolkitResult> results);

}  // namespace warpdiff
