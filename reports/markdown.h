#pragma once

#include <string>
#include <string_view>

// Text that stays text in Markdown.
namespace warpdiff::markdown {

std::string fenced(std::string_view language, std::string_view text);
// These two put it on one line. C++ needs no escapes as code, so it also reads well where Markdown is not shown.
std::string plain(std::string_view text);
std::string code(std::string text);

}  // namespace warpdiff::markdown
