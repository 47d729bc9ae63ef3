#include "generator/text/tokens.h"

#include <fmt/format.h>

#include <climits>

#include "generator/input_error.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/text/number.h"

namespace warpdiff::text {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kShortSymbols = "()[]{}<>,.;:?=&*";
constexpr auto kLongSymbols = std::to_array<std::string_view>({"&&", "+=", "-=", "->"});
constexpr size_t kLongestOperation = 128;

size_t word_end(std::string_view text, size_t position) {
  while (position < text.size() && is_name_part(text[position])) ++position;
  return position;
}

// The length of the ":type" that `text` starts with, or 0.
size_t suffix_length(std::string_view text) {
  if (!text.starts_with(':')) return 0;
  const size_t end = word_end(text, 1);
  return find_scalar(text.substr(1, end - 1)) ? end : 0;
}

// The length of the operation's name that `text` starts with, or 0.
size_t operation_length(std::string_view text) {
  text = text.substr(0, kLongestOperation);
  size_t end = word_end(text, 0);
  if (!text.substr(end).starts_with('.')) return 0;
  while (text.substr(end).starts_with('.')) end = word_end(text, end + 1);
  const size_t after = text.find_first_not_of(" \t", end);
  return after != std::string_view::npos && text[after] == '(' ? end : 0;
}

std::string describe(const Token& token) {
  if (token.kind == Token::Kind::kLineEnd) return "the end of the line";
  if (token.kind == Token::Kind::kFileEnd) return "the end of the file";
  return quote(token.text);
}

}  // namespace

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", text.substr(0, kMaxNameLength), text.size() > kMaxNameLength ? "..." : "");
}

Tokens::Tokens(std::string_view text, std::string_view file)
    : rest_(text), file_(file), line_end_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
}

Token Tokens::cut(Token::Kind kind, size_t length) {
  const Token token = {kind, line_, rest_.substr(0, length)};
  rest_.remove_prefix(length);
  return token;
}

size_t Tokens::blank_length() const {
  if (rest_.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  if (rest_.starts_with(line_end_)) return 0;
  return rest_.starts_with(' ') || rest_.starts_with('\t') || rest_.starts_with('\r') ? 1 : 0;
}

// Takes more than a number can hold, so that a malformed one is reported whole.
size_t Tokens::number_length() const {
  size_t end = 1;
  for (; end < rest_.size(); ++end) {
    const char letter = rest_[end];
    const bool is_exponent_sign = (letter == '+' || letter == '-') && (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
    if (!is_name_part(letter) && letter != '.' && !is_exponent_sign) break;
  }
  return end + suffix_length(rest_.substr(end));
}

Token Tokens::cut() {
  using enum Token::Kind;
  while (const size_t length = blank_length()) rest_.remove_prefix(length);
  if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find(line_end_), rest_.size()));
  if (rest_.empty()) return cut(kFileEnd, 0);
  const char first = rest_[0];
  if (first == line_end_) {
    const Token token = cut(kLineEnd, 1);
    if (!rest_.empty()) ++line_;
    return token;
  }
  if (std::ranges::find(kLongSymbols, rest_.substr(0, 2)) != kLongSymbols.end()) return cut(kSymbol, 2);
  if (kShortSymbols.find(first) != std::string_view::npos) return cut(kSymbol, 1);
  if (first == '@') return cut(kIntrinsic, word_end(rest_, 1));
  if (is_digit(first) || first == '-') return cut(kNumber, number_length());
  if (!is_name_part(first)) {
    const bool is_printable = first > ' ' && first <= '~';
    fail_at(line_, is_printable ? fmt::format("unexpected character '{}'", first)
                                : fmt::format("unexpected byte {:#04x}", static_cast<uint8_t>(first)));
  }
  if (const size_t length = operation_length(rest_)) return cut(kOperation, length);
  const size_t length = word_end(rest_, 0);
  const size_t suffix = suffix_length(rest_.substr(length));  // As in inf:f32.
  return cut(suffix > 0 ? kNumber : kWord, length + suffix);
}

Token Tokens::peek(size_t ahead) {
  while (ahead_.size() <= ahead) ahead_.push_back(cut());
  return ahead_[ahead];
}

Token Tokens::next() {
  const Token token = peek();
  ahead_.pop_front();
  last_line_ = token.line;
  return token;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(quote(text));
}

bool Tokens::at_name(size_t ahead) { return at(Token::Kind::kWord, ahead) && !is_reserved(peek(ahead).text); }

std::string_view Tokens::name() {
  if (!at(Token::Kind::kWord)) fail_expecting("a name");
  const std::string_view word = next().text;
  if (is_reserved(word)) fail(quote(word) + " is a reserved word");
  if (word.size() > kMaxNameLength) fail(fmt::format("a name has at most {} characters", kMaxNameLength));
  return word;
}

int Tokens::count() {
  const std::optional<Word> value = parse_number(Scalar::kU32, peek().text);
  if (!value || *value > INT_MAX) fail_expecting(fmt::format("a whole number up to {}", INT_MAX));
  next();
  return static_cast<int>(*value);
}

Word Tokens::value_of(const Token& token, Scalar type) const {
  const size_t colon = token.text.find(':');
  const bool has_other_type = colon != std::string_view::npos && find_scalar(token.text.substr(colon + 1)) != type;
  const std::optional<Word> value = parse_number(type, token.text.substr(0, colon));
  if (!value || has_other_type) {
    fail_at(token.line, fmt::format("{} is not a value of type {}", describe(token), info(type).name));
  }
  return *value;
}

bool Tokens::at_line_end() { return at(Token::Kind::kLineEnd) || at(Token::Kind::kFileEnd) || at("}"); }

void Tokens::end_line() {
  if (!at_line_end()) fail_expecting("the end of the line");
  skip_blank_lines();
}

void Tokens::skip_blank_lines() {
  while (at(Token::Kind::kLineEnd)) next();
}

void Tokens::fail_at(int line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_, line, cause));
}

void Tokens::fail_expecting(std::string_view wanted) {
  fail_at(peek().line, fmt::format("expected {}, found {}", wanted, describe(peek())));
}

}  // namespace warpdiff::text
