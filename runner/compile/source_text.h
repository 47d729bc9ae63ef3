#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpdiff {

// A user's source, with Unix line ends and no byte-order mark. InputError if it cannot be read or is not text.
std::string read_source(const std::filesystem::path& file);

// Whether "main(" appears outside comments and literals. Only a compiler can tell whether that defines it.
bool mentions_main(std::string_view source);

}  // namespace warpdiff
