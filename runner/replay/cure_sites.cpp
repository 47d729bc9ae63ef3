#include "runner/replay/cure_sites.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/words.h"
#include "generator/embedded.h"
#include "generator/ir/names.h"
#include "runner/compile/source_text.h"
#include "runner/ptx/dataflow.h"

namespace warpdiff {
namespace {

using Tokens = std::span<const SourceToken>;

bool is_opener(const SourceToken& token) { return is_one_of(token.text, {"(", "[", "{"}); }

// A word in capitals is often a macro for __device__.
bool marks_device_code(const SourceToken& token) {
  const auto is_capital = [](char letter) { return (letter >= 'A' && letter <= 'Z') || letter == '_'; };
  return is_one_of(token.text, {"__device__", "__global__"}) ||
         (token.text.size() > 1 && std::ranges::all_of(token.text, is_capital));
}

// Each with its braces.
std::vector<Tokens> device_bodies(Tokens tokens) {
  std::vector<Tokens> bodies;
  for (size_t head = 0, index = 0; index < tokens.size(); ++index) {
    const Tokens words = tokens.subspan(head, index - head);
    if (tokens[index].text == "{" && std::ranges::any_of(words, marks_device_code) &&
        std::ranges::count(words, ")", &SourceToken::text) > 0) {
      const size_t close = std::min(closer_of(tokens, index), tokens.size() - 1);
      bodies.push_back(tokens.subspan(index, close - index + 1));
      index = close;
    }
    if (is_one_of(tokens[index].text, {";", "{", "}"})) head = index + 1;
  }
  return bodies;
}

std::vector<SourceToken> code_tokens(const SourceFile& source) {
  std::vector<SourceToken> tokens = tokens_of(source.text);
  std::erase_if(tokens, [](const SourceToken& token) { return token.is_in_directive; });
  return tokens;
}

// The index of the first of `stops` outside brackets.
size_t next_outside_brackets(Tokens tokens, size_t from, std::initializer_list<std::string_view> stops) {
  for (; from < tokens.size() && !is_one_of(tokens[from].text, stops); ++from) {
    if (is_opener(tokens[from])) from = closer_of(tokens, from);
  }
  return std::min(from, tokens.size());
}

bool is_type_word(std::string_view word) {
  return word.ends_with("_t") || is_one_of(word, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned",
                                                  "float", "double", "const", "volatile", "auto", "struct"});
}

bool is_value(Tokens expression) {
  const auto is_name = [](const SourceToken& token) { return is_identifier(token.text); };
  return std::ranges::any_of(expression, is_name) && expression.front().text != "{" &&
         !is_type_word(expression.front().text) && !is_one_of(expression.back().text, {"*", "&"});
}

// Whether a value starts after the token: an argument, something in parentheses, or what is assigned or returned.
bool precedes_value(Tokens body, size_t index, std::span<const size_t> open) {
  const std::string_view text = body[index].text;
  if (text == "=") {
    const bool compares = body[index + 1].text == "=" || is_one_of(body[index - 1].text, {"=", "!", "["}) ||
                          (is_one_of(body[index - 1].text, {"<", ">"}) && body[index - 2].text != body[index - 1].text);
    return !compares;
  }
  if (text != "(" && text != ",") return text == "return";
  const size_t parenthesis = open.back();
  if (body[parenthesis].text != "(" ||
      is_one_of(body[parenthesis - 1].text, {"for", "sizeof", "alignof", "alignas", "decltype", "static_assert",
                                             "constexpr", "asm", "volatile", "__asm__", "__volatile__", "]"})) {
    return false;
  }
  if (const std::string_view constraint = body[parenthesis - 1].text; constraint.ends_with('"'))
    return constraint.find_first_of("=+n") == std::string_view::npos;
  // A single name in parentheses of its own is mostly a cast.
  return is_identifier(body[parenthesis - 1].text) || closer_of(body, parenthesis) > parenthesis + 2;
}

// Whether a call starts at the token, as an operand inside an expression.
bool starts_inner_call(Tokens body, size_t index) {
  const std::string_view before = body[index - 1].text;
  if (!is_identifier(body[index].text) || body[index + 1].text != "(" || is_type_word(body[index].text) ||
      is_one_of(body[index].text, {"if", "for", "while", "switch", "sizeof", "asm", "volatile", "return"}) ||
      is_identifier(before) || is_one_of(before, {";", "{", "}", ":", "."}) ||
      (before == ">" && body[index - 2].text == "-")) {
    return false;
  }
  const size_t after = closer_of(body, index + 1) + 1;
  // All of an argument is a value already. After a parenthesis it may also be the statement of an `if`.
  if (after >= body.size() || (before == ")" && body[after].text == ";")) return false;
  return !is_one_of(body[after].text, {";", ",", ")"}) || !is_one_of(before, {"=", "(", ","});
}

std::vector<SourceEdit> source_values(const SourceFile& source) {
  const std::vector<SourceToken> tokens = code_tokens(source);
  std::vector<SourceEdit> edits;
  for (const Tokens body : device_bodies(tokens)) {
    std::vector<size_t> open = {0};
    for (size_t index = 1; index + 1 < body.size() && !open.empty(); ++index) {
      if (is_one_of(body[index].text, {"static", "__shared__", "using", "typedef", "enum"}))
        index = next_outside_brackets(body, index, {";"});
      if (index + 1 >= body.size()) break;
      if (starts_inner_call(body, index))
        edits.push_back(
            {source.path, body[index].begin, body[closer_of(body, index + 1)].end(), " warpdiff_hide(", ")"});
      if (is_opener(body[index])) open.push_back(index);
      if (is_one_of(body[index].text, {")", "]", "}"})) open.pop_back();
      if (open.empty() || !precedes_value(body, index, open)) continue;
      const size_t end = next_outside_brackets(body, index + 1, {";", ",", ")", "]", "}"});
      const Tokens value = body.subspan(index + 1, end - index - 1);
      if (is_value(value))
        edits.push_back({source.path, value.front().begin, value.back().end(), " warpdiff_hide(", ")"});
    }
  }
  return edits;
}

std::vector<SourceEdit> source_statements(const SourceFile& source) {
  const std::vector<SourceToken> tokens = code_tokens(source);
  std::vector<SourceEdit> edits;
  for (const Tokens body : device_bodies(tokens)) {
    for (size_t start = 1; start + 2 < body.size(); ++start) {
      const std::string_view first = body[start].text;
      if (is_one_of(first, {"if", "for", "while", "switch"}))
        start = closer_of(body, start + (body[start + 1].text == "(" ? 1 : 2));
      if (is_one_of(first, {"if", "for", "while", "switch", "{", "}", ";", "else", "do"})) continue;
      const size_t end = next_outside_brackets(body, start, {";", "}"});
      if (body[start + 1].text == ":" && body[start + 2].text != ":") {
        ++start;
        continue;
      }
      const bool declares = is_type_word(first) ||
                            (is_identifier(first) &&
                             (is_identifier(body[start + 1].text) || is_one_of(body[start + 1].text, {"*", "&", "<"})));
      if (end < body.size() && body[end].text == ";" && first != "return" &&
          (!declares || is_one_of(first, {"asm", "goto"})))
        edits.push_back({source.path, body[start].begin, body[end].begin, "", "", true});
      start = end;
    }
  }
  return edits;
}

// In a scope of its own. Empty for a register that cannot be hidden.
std::string ptx_hiding(const std::string& name, int bits) {
  const char* steps = bits == 32   ? "prmt.b32 {0}, {0}, 0, %hs;"
                      : bits == 64 ? "mov.b64 {{%hl, %hh}}, {0}; prmt.b32 %hl, %hl, 0, %hs; prmt.b32 %hh, %hh, 0, %hs; "
                                     "mov.b64 {0}, {{%hl, %hh}};"
                      : bits == 16 ? "mov.b32 %hl, {{{0}, {0}}}; prmt.b32 %hl, %hl, 0, %hs; mov.b32 {{{0}, _}}, %hl;"
                      : bits == 1  ? "selp.b32 %hl, 1, 0, {0}; prmt.b32 %hl, %hl, 0, %hs; setp.ne.b32 {0}, %hl, 0;"
                                   : nullptr;
  if (steps == nullptr) return "";
  return fmt::format(" {{ .reg .b32 %hs, %hl, %hh; ld.const.b32 %hs, [warpdiff_identity]; {} }}",
                     fmt::format(fmt::runtime(steps), name));
}

std::vector<SourceEdit> ptx_values(const SourceFile& source) {
  const PtxListing listing = parse_ptx(source.text);
  std::vector<SourceEdit> edits;
  for (const PtxFunction& function : functions_of(listing)) {
    const PtxRegisters registers(body_of(listing, function));
    for (const PtxStatement& statement : body_of(listing, function)) {
      std::string after;
      for (const std::string& name : names_written_by(statement)) after += ptx_hiding(name, registers.bits_of(name));
      // The results of the others may come later than the instruction.
      if (!after.empty() && !has_effect(statement) && statement.operation() != "tcgen05")
        edits.push_back({source.path, statement.begin, statement.end, "", std::move(after)});
    }
  }
  return edits;
}

}  // namespace

std::vector<SourceEdit> values_to_hide(const SourceFile& source, FileKind kind) {
  return kind == FileKind::kPtx ? ptx_values(source) : source_values(source);
}

std::string hiding_prelude() { return std::string(embedded_text("runner/assets/hide.cuh")); }

SourceEdit hiding_declaration(const SourceFile& ptx) {
  const PtxListing listing = parse_ptx(ptx.text);
  const auto first = std::ranges::find(listing, PtxStatement::kHead, &PtxStatement::kind);
  const size_t place = first == listing.end() ? ptx.text.size() : first->begin;
  return {ptx.path, place, place, ".visible .const .b32 warpdiff_identity = 0x3210; "};
}

std::vector<SourceEdit> statements_to_erase(const SourceFile& source, FileKind kind) {
  if (kind != FileKind::kPtx) return source_statements(source);
  std::vector<SourceEdit> edits;
  for (const PtxStatement& statement : parse_ptx(source.text)) {
    if (statement.is_instruction() && statement.operation() != "ret" && !statement.has("param"))
      edits.push_back({source.path, statement.begin, statement.end, "", "", true});
  }
  return edits;
}

}  // namespace warpdiff
