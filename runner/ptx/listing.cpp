#include "runner/ptx/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

#include "corpus/words.h"
#include "runner/compile/ptx_module.h"

namespace warpdiff {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

size_t past(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == kNowhere ? text.size() : found + closer.size();
}

// Blanks take their place, so that every position holds.
std::string without_comments(std::string_view ptx) {
  std::string text(ptx);
  for (size_t at = 0; (at = ptx.find_first_of("/\"", at)) != kNowhere;) {
    const std::string_view rest = ptx.substr(at);
    if (!rest.starts_with("//") && !rest.starts_with("/*")) {
      at = rest.front() == '"' ? std::min(past(ptx, "\"", at + 1), past(ptx, "\n", at)) : at + 1;
      continue;
    }
    for (const size_t end = past(ptx, rest[1] == '/' ? "\n" : "*/", at + 2); at < end; ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
  return text;
}

std::vector<std::string> split_operands(std::string_view text) {
  std::vector<std::string> operands;
  int depth = 0;
  for (size_t start = 0, at = 0; at <= text.size() && !text.empty(); ++at) {
    const char letter = at < text.size() ? text[at] : ',';
    depth += letter == '{' || letter == '[' || letter == '(' ? 1 : 0;
    depth -= letter == '}' || letter == ']' || letter == ')' ? 1 : 0;
    if (letter != ',' || (depth > 0 && at < text.size())) continue;
    operands.push_back(squeezed(text.substr(start, at - start)));
    start = at + 1;
  }
  return operands;
}

// `text` has no semicolon.
PtxStatement instruction_in(const std::string& text) {
  PtxStatement statement = {.kind = PtxStatement::kInstruction};
  std::string_view rest = text;
  const auto take_word = [&rest] {
    const std::string_view word = rest.substr(0, rest.find_first_of(" {[(%", rest.starts_with('!') ? 2 : 1));
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', word.size()), rest.size()));
    return std::string(word);
  };
  if (rest.starts_with('@')) {
    rest.remove_prefix(1);
    statement.guard = take_word();
  }
  statement.text = take_word();
  statement.operands = split_operands(rest);
  return statement;
}

bool has_word(std::string_view text, std::string_view word) { return std::ranges::count(ptx_words(text), word) > 0; }

struct Extent {
  PtxStatement::Kind kind;
  size_t length;
};

size_t past_words(std::string_view text, int count) {
  size_t at = 0;
  while (count-- > 0) at = std::min(text.find_first_of(kBlanks, text.find_first_not_of(kBlanks, at)), text.size());
  return at;
}

Extent directive_at(std::string_view text) {
  const std::string_view name = text.substr(0, past_words(text, 1));
  const size_t line = std::min(text.find('\n'), text.size());
  if (name == ".version" || name == ".address_size") return {PtxStatement::kDirective, past_words(text, 2)};
  if (name == ".target") return {PtxStatement::kDirective, std::min(line, text.find('.', 1))};
  if (name == ".loc" || name == ".file") return {PtxStatement::kDebug, line};
  if (name == ".section") return {PtxStatement::kDebug, past(text, "}", 0)};
  const size_t stop = std::min(text.find_first_of(";{"), text.size());
  const std::string_view start = text.substr(0, stop);
  const bool is_function = has_word(start, ".entry") || has_word(start, ".func");
  // A pragma between a function's parameters and its body has a semicolon.
  if (is_function && (text.substr(stop).starts_with('{') || has_word(start, ".pragma")))
    return {PtxStatement::kHead, std::min(text.find('{'), text.size())};
  return {PtxStatement::kDirective, past(text, ";", 0)};
}

Extent statement_at(std::string_view text) {
  if (text.front() == '{') return {PtxStatement::kOpen, 1};
  if (text.front() == '}') return {PtxStatement::kClose, 1};
  if (text.front() == '.') return directive_at(text);
  if (text.starts_with("@@DWARF")) return {PtxStatement::kDebug, past(text, "\n", 0)};
  const size_t name = std::ranges::find_if_not(text, is_ptx_name_part) - text.begin();
  const size_t next = text.find_first_not_of(kBlanks, name);
  if (name > 0 && next != kNowhere && text[next] == ':') return {PtxStatement::kLabel, next + 1};
  return {PtxStatement::kInstruction, past(text, ";", 0)};
}

PtxStatement statement_of(PtxStatement::Kind kind, std::string_view text) {
  const bool has_closer = kind == PtxStatement::kLabel || (kind == PtxStatement::kInstruction && text.ends_with(';'));
  std::string words = squeezed(text.substr(0, text.size() - (has_closer ? 1 : 0)));
  return kind == PtxStatement::kInstruction ? instruction_in(words) : PtxStatement{kind, std::move(words)};
}

void add_origins(PtxListing& listing) {
  std::map<int, std::string> files;
  for (const auto& statement : listing) {
    int index = 0;
    const size_t open = statement.text.find('"') + 1;
    if (std::sscanf(statement.text.c_str(), ".file %d", &index) == 1)
      files[index] = statement.text.substr(open, statement.text.find('"', open) - open);
  }
  // A .loc names only the place of the call. An earlier one at that place has said where that was inlined.
  std::map<std::array<int, 3>, std::vector<SourceLine>> chains;
  std::vector<SourceLine> current;
  for (PtxStatement& statement : listing) {
    if (statement.kind == PtxStatement::kHead) current.clear();
    if (statement.is_instruction()) statement.origins = current;
    std::array<int, 3> own = {};
    if (std::sscanf(statement.text.c_str(), ".loc %d %d %d", own.data(), &own[1], &own[2]) != 3) continue;
    current = {{files[own[0]], own[1]}};
    std::array<int, 3> call = {};
    const std::string rest = statement.text.substr(std::min(statement.text.find("inlined_at"), statement.text.size()));
    if (std::sscanf(rest.c_str(), "inlined_at %d %d %d", call.data(), &call[1], &call[2]) == 3) {
      const auto& outer = chains.try_emplace(call, 1, SourceLine{files[call[0]], call[1]}).first->second;
      current.insert(current.end(), outer.begin(), outer.end());
    }
    chains[own] = current;
  }
}

std::string text_of(const PtxStatement& statement) {
  if (statement.kind == PtxStatement::kLabel) return statement.text + ":";
  if (!statement.is_instruction()) return statement.text;
  return fmt::format("{}{}{}{};", statement.guard.empty() ? "" : "@" + statement.guard + " ", statement.text,
                     statement.operands.empty() ? "" : " ", fmt::join(statement.operands, ", "));
}

}  // namespace

std::string_view PtxStatement::operation() const { return std::string_view(text).substr(0, text.find('.')); }

std::vector<std::string_view> PtxStatement::opcode_parts() const {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(std::string_view(text).substr(start, text.find('.', start) - start));
  return parts;
}

bool PtxStatement::has(std::string_view modifier) const {
  return std::ranges::any_of(opcode_parts(), [&](auto part) { return part.substr(0, part.find("::")) == modifier; });
}

PtxListing parse_ptx(std::string_view ptx) {
  const std::string code = without_comments(ptx);
  PtxListing listing;
  int line = 1;
  for (size_t counted = 0, at = 0; (at = code.find_first_not_of(kBlanks, at)) != kNowhere;) {
    line += static_cast<int>(std::count(code.data() + counted, code.data() + at, '\n'));
    const std::string_view rest = std::string_view(code).substr(at);
    const auto [kind, length] = statement_at(rest);
    PtxStatement& statement = listing.emplace_back(statement_of(kind, rest.substr(0, length)));
    statement.line = line;
    statement.begin = counted = at;
    statement.end = at += length;
  }
  add_origins(listing);
  return listing;
}

PtxStatement parse_ptx_statement(std::string_view statement) { return parse_ptx(statement).at(0); }

std::string print_ptx(std::span<const PtxStatement> listing) {
  std::string text;
  size_t depth = 0;
  for (const PtxStatement& statement : listing) {
    if (statement.kind == PtxStatement::kClose && depth > 0) --depth;
    text += std::string(statement.kind == PtxStatement::kLabel ? 0 : 2 * depth, ' ') + text_of(statement) + '\n';
    if (statement.kind == PtxStatement::kOpen) ++depth;
  }
  return text;
}

std::string print_ptx_in_place(std::span<const PtxStatement> listing) {
  std::string text;
  int line = 1;
  for (const PtxStatement& statement : listing) {
    for (; line < statement.line; ++line) text += '\n';
    text += text_of(statement) + ' ';
  }
  return text + '\n';
}

PtxListing without_debug_information(PtxListing listing) {
  std::erase_if(listing, [](const PtxStatement& statement) { return statement.kind == PtxStatement::kDebug; });
  for (PtxStatement& statement : listing) {
    if (!statement.text.starts_with(".target")) continue;
    std::vector<std::string_view> options = ptx_words(std::string_view(statement.text).substr(sizeof ".target" - 1));
    std::erase(options, "debug");
    statement.text = fmt::format(".target {}", fmt::join(options, ", "));
  }
  return listing;
}

std::optional<PtxHeader> header_of(const PtxListing& listing) {
  PtxHeader header;
  for (const PtxStatement& statement : listing) {
    if (statement.text.starts_with(".version ")) header.version = ptx_version_in(ptx_words(statement.text).back());
    if (!statement.text.starts_with(".target ")) continue;
    for (const std::string_view option : ptx_words(statement.text)) {
      std::sscanf(std::string(option).c_str(), "%*[a-z]_%3d%c", &header.target.number, &header.target.suffix);
      header.is_for_debugging |= option == "debug";
    }
    break;
  }
  return header.version > 0 && header.target.number > 0 ? std::optional(header) : std::nullopt;
}

int ptx_version_in(std::string_view text) {
  int major = 0;
  int minor = 0;
  std::sscanf(std::string(text.substr(0, sizeof "99.99")).c_str(), "%2d.%2d", &major, &minor);
  return major * 100 + minor;
}

std::string ptx_version_name(int version) { return fmt::format("{}.{}", version / 100, version % 100); }

std::vector<PtxFunction> functions_of(const PtxListing& listing) {
  std::vector<PtxFunction> functions;
  int depth = 0;
  for (size_t index = 0; index < listing.size(); ++index) {
    const PtxStatement& statement = listing[index];
    if (statement.kind == PtxStatement::kHead) {
      // A result comes before the name, in parentheses.
      const size_t keyword = std::min(statement.text.find(".entry"), statement.text.find(".func"));
      std::string_view rest = std::string_view(statement.text).substr(keyword);
      const size_t next = std::min(rest.find_first_not_of(' ', rest.find_first_of(" (")), rest.size());
      rest.remove_prefix(rest.substr(next).starts_with('(') ? past(rest, ")", next) : next);
      const std::vector<std::string_view> words = ptx_words(rest);
      functions.push_back(
          {words.empty() ? "" : std::string(words.front()), has_word(statement.text, ".entry"), index, listing.size()});
      depth = 0;
    }
    if (statement.kind == PtxStatement::kOpen) ++depth;
    if (statement.kind == PtxStatement::kClose && --depth == 0 && !functions.empty()) functions.back().end = index + 1;
  }
  return functions;
}

std::vector<std::string_view> ptx_words(std::string_view text) {
  const auto is_inside = [](char letter) { return is_ptx_name_part(letter) || letter == '.'; };
  std::vector<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if(end, text.end(), is_inside);
    end = std::find_if_not(start, text.end(), is_inside);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

}  // namespace warpdiff
