#include "runner/compile/source_text.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <sstream>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "generator/ir/names.h"

namespace warpdiff {
namespace {

size_t end_of(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

// Up to the closing letter or the line's end, whichever comes first without a backslash before it.
size_t end_of_escaped(std::string_view text, char closer) {
  size_t end = 1;
  while (end < text.size() && text[end] != closer && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// Of the comment, literal, word or single letter that `text` starts with.
size_t piece_length(std::string_view text) {
  if (text.starts_with("//")) return end_of_escaped(text, '\n');
  if (text.starts_with("/*")) return end_of(text, "*/", 2);
  if (text.front() == '"' || text.front() == '\'') return end_of_escaped(text, text.front());
  const auto continues = [&](char letter) { return is_name_part(letter) || (letter == '\'' && is_digit(text[0])); };
  const size_t word = std::ranges::find_if_not(text, continues) - text.begin();
  if (word == 0) return 1;
  if (!text.substr(word - 1).starts_with("R\"")) return word;
  const size_t open = end_of(text, "(", word);
  return end_of(text, fmt::format("){}\"", text.substr(word + 1, open - word - 2)), open);
}

}  // namespace

std::string read_source(const std::filesystem::path& file) {
  std::string bytes = read_file(file);
  // PTX is often saved as NVRTC hands it out, with the zero that ends a C string.
  if (bytes.ends_with('\0') && has_extension(file, ".ptx")) bytes.pop_back();
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", file.string()));
  }
  return plain_text(bytes);
}

bool has_extension(const std::filesystem::path& file, const char* extension) {
  return strcasecmp(file.extension().c_str(), extension) == 0;
}

bool has_byte_order_mark(const std::filesystem::path& file) { return read_file(file).starts_with(kByteOrderMark); }

std::vector<std::string> included_names(const std::string& source) {
  std::vector<std::string> names;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const size_t open = line.find_first_of("\"<");
    std::string directive = line.substr(0, open);
    std::erase_if(directive, [](char letter) { return letter == ' ' || letter == '\t'; });
    if (directive != "#include" || open == std::string::npos) continue;
    names.push_back(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
  }
  return names;
}

std::vector<SourceToken> tokens_of(std::string_view source) {
  std::vector<SourceToken> tokens;
  bool is_in_directive = false;
  for (size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    const std::string_view piece = rest.substr(0, rest.starts_with("\\\n") ? 2 : piece_length(rest));
    const bool is_gap =
        piece.starts_with("//") || piece.starts_with("/*") || piece == "\\\n" || std::isspace(uint8_t(piece[0])) != 0;
    is_in_directive |= piece == "#";
    if (!is_gap) tokens.push_back({piece, at, is_in_directive});
    if (piece.ends_with('\n') && piece != "\\\n") is_in_directive = false;
    at += piece.size();
  }
  return tokens;
}

size_t closer_of(std::span<const SourceToken> tokens, size_t open) {
  int depth = 0;
  for (size_t index = open; index < tokens.size(); ++index) {
    const std::string_view text = tokens[index].text;
    if (text == "(" || text == "[" || text == "{") ++depth;
    if ((text == ")" || text == "]" || text == "}") && --depth == 0) return index;
  }
  return tokens.size();
}

int line_at(std::string_view source, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(source.substr(0, offset), '\n'));
}

bool mentions_main(std::string_view source) {
  const std::vector<SourceToken> tokens = tokens_of(source);
  const auto is_main = [](const SourceToken& one, const SourceToken& next) {
    return one.text == "main" && next.text == "(";
  };
  return std::ranges::adjacent_find(tokens, is_main) != tokens.end();
}

}  // namespace warpdiff
