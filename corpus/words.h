#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

inline constexpr std::string_view kBlanks = " \t\r\n";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

// Such as "1 bug" or "2 bugs".
std::string so_many(uint64_t count, std::string_view noun);

// What stands between blanks.
std::vector<std::string> split_words(std::string_view text);

// With one space between words, and none around them.
std::string squeezed(std::string_view text);

}  // namespace warpdiff
