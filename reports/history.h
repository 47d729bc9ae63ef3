#pragma once

#include <span>
#include <string>

#include "corpus/record/standing.h"

// A bug across toolkits.
namespace warpdiff {

// The words of `bisect` for each Standing.
inline constexpr auto kBisectResults = std::to_array<std::string_view>({"good", "bad", "cannot tell"});

struct ToolkitResult {
  std::string toolkit;
  Standing standing;
};

// Where the bug appears and where it is fixed, a line each. The results go from oldest to newest.
std::string describe_history(std::span<const ToolkitResult> results);

}  // namespace warpdiff
