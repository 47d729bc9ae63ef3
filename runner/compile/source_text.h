#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpdiff {

// A user's source, with Unix line ends and no byte-order mark. InputError if it cannot be read or is not text.
std::string read_source(const std::filesystem::path& file);

// In either case, as in .cu and .CU.
bool has_extension(const std::filesystem::path& file, const char* extension);

bool has_byte_order_mark(const std::filesystem::path& file);

// What its #include lines name, whether or not the preprocessor would reach them.
std::vector<std::string> included_names(const std::string& source);

// A word, a literal or a single sign, where it lies in its source.
struct SourceToken {
  std::string_view text;
  size_t begin = 0;
  bool is_in_directive = false;

  [[nodiscard]] size_t end() const { return begin + text.size(); }
};

// Without comments and blanks.
std::vector<SourceToken> tokens_of(std::string_view source);
// The index of the bracket that closes the one at `open`, or the number of tokens.
size_t closer_of(std::span<const SourceToken> tokens, size_t open);
int line_at(std::string_view source, size_t offset);

// Whether "main(" appears outside comments and literals. Only a compiler can tell whether that defines it.
bool mentions_main(std::string_view source);

}  // namespace warpdiff
