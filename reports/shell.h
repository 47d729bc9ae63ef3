#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// The text as one word of a POSIX shell, in quotes only if it needs them.
std::string shell_word(std::string_view text);

// A compiler's words must neither end a row nor drive the terminal.
std::string on_one_line(std::string text);

}  // namespace warpdiff
