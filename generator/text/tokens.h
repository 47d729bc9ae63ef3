#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "generator/ir/scalar.h"

namespace warpdiff::text {

struct Token {
  enum class Kind : uint8_t {
    kWord,       // A name or a keyword.
    kOperation,  // A dotted word before a "(".
    kIntrinsic,  // "@" and a word.
    kNumber,     // With its sign and its ":type", if it has them.
    kSymbol,
    kLineEnd,
    kFileEnd,
  };
  Kind kind = Kind::kFileEnd;
  int line = 0;
  std::string_view text;
};

// The tokens of a file, cut as they are asked for. Every failure is an InputError that names the file and line.
class Tokens {
 public:
  Tokens(std::string_view text, std::string_view file);

  Token peek(size_t ahead = 0);
  Token next();
  bool at(std::string_view text, size_t ahead = 0) { return peek(ahead).text == text; }
  bool at(Token::Kind kind, size_t ahead = 0) { return peek(ahead).kind == kind; }
  bool accept(std::string_view text);
  void expect(std::string_view text);

  bool at_name(size_t ahead = 0);
  std::string_view name();
  // A whole number from 0 to INT_MAX.
  int count();
  [[nodiscard]] Word value_of(const Token& token, Scalar type) const;

  // A closing brace also ends a line, so that a short block fits on one.
  bool at_line_end();
  void end_line();
  void skip_blank_lines();

  [[noreturn]] void fail_at(int line, std::string_view cause) const;
  // On the line of the last token taken.
  [[noreturn]] void fail(std::string_view cause) const { fail_at(last_line_, cause); }
  [[noreturn]] void fail_expecting(std::string_view wanted);

 private:
  Token cut();
  Token cut(Token::Kind kind, size_t length);
  [[nodiscard]] size_t blank_length() const;
  [[nodiscard]] size_t number_length() const;

  std::string_view rest_;
  std::string_view file_;
  char line_end_;
  int line_ = 1;
  int last_line_ = 1;
  std::deque<Token> ahead_;
};

// In quotes for a message, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace warpdiff::text
