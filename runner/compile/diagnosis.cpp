#include "runner/compile/diagnosis.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "generator/ir/names.h"
#include "runner/compile/ptx_module.h"

namespace warpdiff {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
  return std::ranges::any_of(phrases,
                             [&](auto phrase) { return !std::ranges::search(text, phrase, same_letter).empty(); });
}

// "file(12): message" without its place; empty for any other line.
std::string_view after_source_place(std::string_view line) {
  const size_t end = line.find("): ");
  const size_t start = line.rfind('(', end);
  if (end == std::string_view::npos || start == std::string_view::npos || !is_digit(line[start + 1])) return {};
  return line.substr(end + 3);
}

bool is_error(std::string_view line) {
  if (line.starts_with(' ')) return false;                        // Quoted source, or the rest of a message.
  if (line.starts_with("nvJitLink ERROR in nvvm")) return false;  // Only says whose log follows.
  const std::string_view placed = after_source_place(line);
  const std::string_view message = placed.empty() ? line : placed;
  if (mentions(message.substr(0, message.find(':')), {"warning", "remark", "note", "info"})) return false;
  return mentions(message, {"error", "fatal", "assertion", "bad_alloc", "out of memory"});
}

// Words with digits or underscores come from the program, apart from ptxas's own codes such as C7907.
std::string_view word_or_placeholder(std::string_view word) {
  if (is_digit(word.front())) return "N";
  if (word.front() == '%') return "REG";
  if (word.size() == 5 && word.front() == 'C' && std::ranges::all_of(word.substr(1), is_digit)) return word;
  return word.find_first_of("0123456789_$") == std::string_view::npos ? word : "NAME";
}

// A quotation of several words is a message within the message, and stays.
size_t quoted_name_length(std::string_view text) {
  if (text.front() != '"' && text.front() != '\'') return 0;
  const size_t close = text.find(text.front(), 1);
  return close != std::string_view::npos && close < text.find(' ') ? close + 1 : 0;
}

std::string without_particulars(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    size_t length = quoted_name_length(text);
    if (length > 0) {
      result += "NAME";
    } else if (length = std::ranges::find_if_not(text, is_ptx_name_part) - text.begin(); length > 0) {
      result += word_or_placeholder(text.substr(0, length));
    } else {
      length = 1;
      const bool is_padding = text.front() == ' ' && (text.size() == 1 || text[1] == ' ' || text[1] == ':');
      if (!is_padding) result += text.front();
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string stage_of(std::string_view line) {
  if (line.starts_with("ptxas")) return "ptxas";
  if (line.starts_with("nvJitLink")) return "linker";
  const std::string_view placed = after_source_place(line);
  if (mentions(placed.empty() ? line : placed, {"llvm", "nvvm"})) return "optimiser";
  return placed.empty() ? "" : "front end";
}

// The compiler is accused only where it confesses, in its own words and not in a quoted name or an #error.
// It also calls a mistake in the operands of an asm statement an internal error.
Diagnosis::Cause cause_of(std::string_view line, std::string_view signature) {
  if (mentions(line, {"#error", "static assertion", "asm operand"})) return Diagnosis::Cause::kSource;
  if (mentions(line, {"out of memory", "memory allocation failure", "std::bad_alloc"}))
    return Diagnosis::Cause::kMemory;
  const bool confesses = mentions(signature, {"internal error", "internal compiler error", "llvm error", "assertion",
                                              "cannot select", "broken module", "broken function"});
  return confesses ? Diagnosis::Cause::kCompiler : Diagnosis::Cause::kSource;
}

}  // namespace

Diagnosis diagnose(std::string_view log) {
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    if (!is_error(line)) continue;
    // That line is the same for every bug that LLVM's verifier catches. Its complaint, which comes first, is not.
    if (line.starts_with("error: Broken ")) {
      return {.cause = Diagnosis::Cause::kCompiler,
              .stage = "optimiser",
              .signature = without_particulars(log.substr(0, log.find('\n'))),
              .has_aborted = true};
    }
    const std::string_view placed = after_source_place(line);
    const std::string signature = without_particulars(placed.empty() || line.starts_with("ptxas") ? line : placed);
    const Diagnosis::Cause cause = cause_of(line, signature);
    return {cause, stage_of(line), signature, cause == Diagnosis::Cause::kCompiler};
  }
  // An error in the source would have its place. Whatever else was said tells this failure from others.
  lines = std::istringstream(std::string(log));
  std::string words;
  std::getline(lines >> std::ws, words);
  return {.signature = without_particulars(words)};
}

}  // namespace warpdiff
