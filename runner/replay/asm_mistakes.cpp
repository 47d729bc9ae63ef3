#include "runner/replay/asm_mistakes.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/compile/source_text.h"
#include "runner/ptx/dataflow.h"

namespace warpdiff {
namespace {

struct AsmStatement {
  const SourceFile* source = nullptr;
  SourceToken keyword = {};
  bool is_volatile = false;
  PtxListing code = {};
  std::vector<SourceToken> outputs = {};  // Their constraints.
  size_t colons = 0;
  bool has_clobbers = false;
  bool clobbers_memory = false;
  size_t close = 0;  // Where its last parenthesis is.

  [[nodiscard]] SourceEdit insertion(size_t at, std::string text) const {
    return {source->path, at, at, std::move(text)};
  }
  [[nodiscard]] bool has(const std::function<bool(const PtxStatement&)>& test) const {
    return std::ranges::any_of(code, [&](const PtxStatement& one) { return one.is_instruction() && test(one); });
  }
};

std::string unquoted(std::string_view literal) {
  if (literal.starts_with('R'))
    return std::string(literal.substr(literal.find('(') + 1, literal.rfind(')') - literal.find('(') - 1));
  std::string text;
  for (size_t at = 1; at + 1 < literal.size(); at += literal[at] == '\\' ? 2 : 1)
    text += literal[at] == '\\' ? ' ' : literal[at];
  return text;
}

std::vector<AsmStatement> asm_statements_in(const SourceFile& source) {
  const std::vector<SourceToken> tokens = tokens_of(source.text);
  std::vector<AsmStatement> statements;
  for (size_t start = 0; start + 2 < tokens.size(); ++start) {
    if (std::ranges::count(std::array{"asm", "__asm", "__asm__"}, tokens[start].text) == 0) continue;
    AsmStatement statement = {&source, tokens[start],
                              tokens[start + 1].text.find("volatile") != std::string_view::npos};
    const size_t open = start + (statement.is_volatile ? 2 : 1);
    const size_t close = closer_of(tokens, open);
    if (tokens[open].text != "(" || close == tokens.size()) continue;
    std::string ptx;
    for (size_t index = open + 1; index < close; ++index) {
      const std::string_view text = tokens[index].text;
      if (text == "(" || text == "[") index = closer_of(tokens, index);
      if (text == ":") ++statement.colons;
      if (!text.ends_with('"')) continue;
      if (statement.colons == 0) ptx += unquoted(text);
      if (statement.colons == 1) statement.outputs.push_back(tokens[index]);
      statement.has_clobbers |= statement.colons == 3;
      statement.clobbers_memory |= text == "\"memory\"";
    }
    ptx.erase(std::ranges::unique(ptx, [](char one, char next) { return one == '%' && next == '%'; }).begin(),
              ptx.end());
    statement.code = parse_ptx(ptx);
    statement.close = tokens[close].begin;
    // The compiler takes one without outputs for volatile.
    statement.is_volatile |= statement.outputs.empty();
    statements.push_back(std::move(statement));
  }
  return statements;
}

bool takes_carry(const PtxStatement& instruction) {
  return std::ranges::count(std::array{"addc", "subc", "madc"}, instruction.operation()) > 0;
}

bool takes_carry_from_outside(const AsmStatement& statement) {
  const auto first =
      std::ranges::find_if(statement.code, [](const auto& one) { return takes_carry(one) || one.has("cc"); });
  return first != statement.code.end() && takes_carry(*first);
}

bool touches_changing_memory(const PtxStatement& instruction) {
  const bool orders_memory =
      std::ranges::count(std::array{"bar", "barrier", "fence", "membar", "cp", "wgmma"}, instruction.operation()) > 0;
  return orders_memory || (!accesses_of(instruction).empty() && !instruction.has("nc") && !instruction.has("const") &&
                           !instruction.has("param") && !instruction.operation().starts_with("prefetch"));
}

bool depends_on_its_place(const PtxStatement& instruction) {
  const auto is_clock = [](const std::string& name) {
    return name.starts_with("%clock") || name.starts_with("%globaltimer");
  };
  return has_effect(instruction) || touches_changing_memory(instruction) || instruction.has("sync") ||
         instruction.operation() == "activemask" || std::ranges::any_of(names_read_by(instruction), is_clock);
}

bool writes(const PtxStatement& instruction, size_t operand) {
  return std::ranges::count(names_written_by(instruction), fmt::format("%{}", operand)) > 0;
}

bool is_written_early(const AsmStatement& statement, size_t output) {
  const auto is_input = [&](const std::string& name) {
    return name.size() > 1 && name[0] == '%' && std::strtoul(&name[1], nullptr, 10) >= statement.outputs.size();
  };
  const auto first = std::ranges::find_if(statement.code, [&](const PtxStatement& one) { return writes(one, output); });
  return first != statement.code.end() && statement.outputs[output].text.find('&') == std::string_view::npos &&
         std::any_of(first + 1, statement.code.end(),
                     [&](const auto& one) { return std::ranges::any_of(names_read_by(one), is_input); });
}

bool may_keep_old_value(const AsmStatement& statement, size_t output) {
  for (const PtxStatement& instruction : statement.code) {
    if (std::ranges::count(names_read_by(instruction), fmt::format("%{}", output)) > 0) break;
    if (writes(instruction, output) && instruction.guard.empty()) return false;
  }
  return statement.outputs[output].text.starts_with("\"=");
}

}  // namespace

std::vector<AsmMistake> asm_mistakes_in(std::span<const SourceFile> sources) {
  std::vector<AsmStatement> statements;
  for (const SourceFile& source : sources) std::ranges::move(asm_statements_in(source), std::back_inserter(statements));
  const bool passes_carries = std::ranges::any_of(statements, takes_carry_from_outside);

  std::vector<AsmMistake> mistakes = {
      {"the carry does not survive between asm statements",
       "those statements are volatile; one statement for the whole chain is safer"},
      {"an asm statement writes an output before it has read all its inputs", "that output is marked with &"},
      {"an asm statement does not always write an output that is marked with =", "that output is marked with +"},
      {"an asm statement lacks volatile, so it may be moved or dropped", "it is volatile"},
      {"an asm statement that touches memory lacks a \"memory\" clobber", "it is volatile and has that clobber"}};
  enum : uint8_t { kCarry, kEarlyOutput, kKeptOutput, kNotVolatile, kNoClobber };
  for (const AsmStatement& statement : statements) {
    const auto suspect = [&](size_t kind, SourceEdit edit) {
      mistakes[kind].edits.push_back(std::move(edit));
      if (!mistakes[kind].first_place.empty()) return;
      mistakes[kind].first_place = fmt::format("{}:{}", statement.source->path.filename().string(),
                                               line_at(statement.source->text, statement.keyword.begin));
    };
    const auto make_volatile = [&](size_t kind) {
      if (!statement.is_volatile) suspect(kind, statement.insertion(statement.keyword.end(), " volatile"));
    };
    if (passes_carries && statement.has([](const auto& one) { return takes_carry(one) || one.has("cc"); }))
      make_volatile(kCarry);
    for (size_t output = 0; output < statement.outputs.size(); ++output) {
      const size_t sign = statement.outputs[output].begin + 1;
      if (is_written_early(statement, output)) suspect(kEarlyOutput, statement.insertion(sign + 1, "&"));
      if (may_keep_old_value(statement, output))
        suspect(kKeptOutput, {statement.source->path, sign, sign + 1, "+", "", true});
    }
    if (statement.has(depends_on_its_place)) make_volatile(kNotVolatile);
    if (statement.has(touches_changing_memory) && !statement.clobbers_memory && statement.colons > 0) {
      make_volatile(kNoClobber);
      const std::string lead =
          statement.has_clobbers ? "," : std::string(3 - std::min<size_t>(statement.colons, 3), ':');
      suspect(kNoClobber, statement.insertion(statement.close, fmt::format(" {} \"memory\"", lead)));
    }
  }
  std::erase_if(mistakes, [](const AsmMistake& mistake) { return mistake.edits.empty(); });
  return mistakes;
}

AsmMistake all_together(std::span<const AsmMistake> mistakes) {
  AsmMistake all = {"asm statements have several mistakes", "all these are mended:", mistakes.front().first_place};
  for (const AsmMistake& mistake : mistakes) {
    all.mend += fmt::format("\n  {}: {}", mistake.first_place, mistake.what);
    for (const SourceEdit& edit : mistake.edits) {
      if (std::ranges::count(all.edits, edit) == 0) all.edits.push_back(edit);
    }
  }
  return all;
}

}  // namespace warpdiff
