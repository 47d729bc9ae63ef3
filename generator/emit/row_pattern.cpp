#include "generator/emit/row_pattern.h"

#include <charconv>

#include "generator/ir/names.h"

namespace warpdiff::emitter {
namespace {

using enum Binding;

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// Judges a pattern by what stands outside its brackets.
Binding binding_of(std::string_view text) {
  const size_t start = text.find_first_not_of("-~!&");
  int depth = 0;
  for (const char letter : text.substr(start)) {
    if (is_one_of(letter, "([")) ++depth;
    // Binary operators stand between blanks, so these signs follow a cast.
    if (depth == 0 && !is_name_part(letter) && !is_one_of(letter, "$.:-~")) return kLoose;
    if (is_one_of(letter, ")]")) --depth;
  }
  return start > 0 || is_one_of(text[0], "($") ? kUnary : kPostfix;
}

// What may stand between these two parts of a pattern.
Binding allowed_between(std::string_view before, std::string_view after) {
  const bool opens = before.ends_with('(') || before.ends_with('[') || before.ends_with(", ");
  if (opens && !after.empty() && is_one_of(after[0], ")],")) return kLoose;
  const bool would_fuse = !before.empty() && is_one_of(before.back(), "-+&/");
  return would_fuse || (!after.empty() && is_one_of(after[0], ".[(-")) ? kPostfix : kUnary;
}

std::string cast_text(Scalar type) { return '(' + std::string(info(type).cuda) + ')'; }

std::optional<Scalar> take_last_cast(std::string_view& text) {
  if (!text.ends_with(')')) return std::nullopt;
  const std::string_view name = text.substr(0, text.size() - 1).substr(text.rfind('(') + 1);
  for (const Scalar type : kIntegers) {
    if (info(type).cuda != name) continue;
    text.remove_suffix(name.size() + 2);
    return type;
  }
  return std::nullopt;
}

bool is_in_parentheses(std::string_view text) {
  int depth = 0;
  for (const char letter : text.substr(0, text.size() - 1)) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth == 0) return false;
  }
  return text.starts_with('(');
}

}  // namespace

std::string fit(Code code, Binding allowed) {
  return code.binding > allowed ? '(' + code.text + ')' : std::move(code.text);
}

Code literal_code(std::string text) {
  const Binding binding = is_one_of(text[0], "-(") ? kUnary : kPostfix;
  return {std::move(text), binding};
}

Code fill_in(std::string_view pattern, const OperandCode& code_at) {
  Code result = {.binding = binding_of(pattern)};
  for (size_t mark = pattern.find('$'); mark != std::string_view::npos; mark = pattern.find('$')) {
    size_t position = 0;
    const char* end = std::from_chars(pattern.data() + mark + 1, pattern.data() + pattern.size(), position).ptr;
    std::string_view before = pattern.substr(0, mark);
    pattern.remove_prefix(end - pattern.data());
    Code operand = code_at(position, take_last_cast(before));
    result.text += before;
    if (result.text.empty() && pattern.empty()) return operand;
    // A cast needs no parentheses after a sign.
    const bool is_cast = operand.binding == kUnary && operand.text[0] == '(' && result.text.ends_with('-');
    result.text += fit(std::move(operand), is_cast ? kUnary : allowed_between(result.text, pattern));
  }
  result.text += pattern;
  return result;
}

std::optional<std::string_view> inside_cast(std::string_view pattern, Scalar type) {
  const std::string cast = cast_text(type);
  if (!pattern.starts_with(cast)) return std::nullopt;
  pattern.remove_prefix(cast.size());
  if (binding_of(pattern) == kLoose) return std::nullopt;
  return is_in_parentheses(pattern) ? pattern.substr(1, pattern.size() - 2) : pattern;
}

}  // namespace warpdiff::emitter
