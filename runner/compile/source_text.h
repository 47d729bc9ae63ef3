#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

// A user's source, with Unix line ends and no byte-order mark. InputError if it cannot be read or is not text.
std::string read_source(const std::filesystem::path& file);

bool has_byte_order_mark(const std::filesystem::path& file);

// What its #include lines name, whether or not the preprocessor would reach them.
std::vector<std::string> included_names(const std::string& source);

// Whether "main(" appears outside comments and literals. Only a compiler can tell whether that defines it.
bool mentions_main(std::string_view source);

}  // namespace warpdiff
