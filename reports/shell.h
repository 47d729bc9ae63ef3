#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// The text as one word of a POSIX shell, in quotes only if it needs them.
std::string shell_word(std::string_view text);

}  // namespace warpdiff
