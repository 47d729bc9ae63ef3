#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/target.h"

// PTX from any compiler, in any layout, as a list of statements. What is malformed is left for ptxas to report.
namespace warpdiff {

struct SourceLine {
  std::string file;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct PtxStatement {
  enum class Kind : uint8_t { kDirective, kDebug, kHead, kOpen, kClose, kLabel, kInstruction };
  using enum Kind;

  Kind kind = kDirective;
  std::string text = {};   // On one line, without comments. Of a label its name, and of an instruction its opcode.
  std::string guard = {};  // "%p1" or "!%p1".
  std::vector<std::string> operands = {};
  int line = 0;
  size_t begin = 0;  // Where it lies in the file.
  size_t end = 0;
  std::vector<SourceLine> origins = {};  // By .loc: its own line, and then those that it was inlined at.

  [[nodiscard]] bool is_instruction() const { return kind == kInstruction; }
  // "ld" for ld.global.u32.
  [[nodiscard]] std::string_view operation() const;
  // "ld", "global" and "u32".
  [[nodiscard]] std::vector<std::string_view> opcode_parts() const;
  // Also with a suffix, as in "shared::cta".
  [[nodiscard]] bool has(std::string_view modifier) const;
};

using PtxListing = std::vector<PtxStatement>;

PtxListing parse_ptx(std::string_view ptx);
PtxStatement parse_ptx_statement(std::string_view statement);

// One statement a line.
std::string print_ptx(std::span<const PtxStatement> listing);
// Each statement on the line that it came from, so that a message about this text fits the file.
std::string print_ptx_in_place(std::span<const PtxStatement> listing);

// ptxas refuses to optimise PTX that is marked for debugging.
PtxListing without_debug_information(PtxListing listing);

struct PtxHeader {
  int version = 0;  // 807 for 8.7.
  Arch target;
  bool is_for_debugging = false;
};

// Nothing if there is no .version or no .target.
std::optional<PtxHeader> header_of(const PtxListing& listing);
// Of a text that starts like "8.7".
int ptx_version_in(std::string_view text);
std::string ptx_version_name(int version);

struct PtxFunction {
  std::string name;
  bool is_kernel = false;
  size_t head = 0;  // In the listing. Its opening brace follows.
  size_t end = 0;   // Past its closing brace.
};

// Those with a body.
std::vector<PtxFunction> functions_of(const PtxListing& listing);

// The names and numbers in the text. A directive keeps its dot, and %tid.x is one word.
std::vector<std::string_view> ptx_words(std::string_view text);

}  // namespace warpdiff
