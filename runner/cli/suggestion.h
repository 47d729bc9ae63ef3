#pragma once

#include <string>
#include <vector>

namespace warpdiff {

// Such as `; did you mean "fuzz"?`, or empty if no name is near what was typed.
std::string did_you_mean(const std::string& typed, const std::vector<std::string>& names);

}  // namespace warpdiff
