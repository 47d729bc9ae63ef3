#include <algorithm>
#include <unordered_map>

#include "generator/ir/names.h"
#include "runner/compile/opcodes.h"
#include "runner/features/facts.h"

namespace warpdiff {
namespace {

// Those whose first operand is not a result.
constexpr auto kSinks = std::to_array<std::string_view>({"st", "red", "bra", "brx", "bar", "barrier", "call"});

// Splits at the commas that are outside braces.
std::vector<std::string_view> operands_in(std::string_view text) {
  std::vector<std::string_view> operands;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t,"), text.size()));
    if (text.empty()) return operands;
    operands.push_back(text.substr(0, text.find(',', text.starts_with('{') ? text.find('}') : 0)));
    text.remove_prefix(operands.back().size());
  }
}

template <typename Visit>
void for_each_register(std::string_view operand, Visit visit) {
  for (size_t start = 0; (start = operand.find('%', start)) != std::string_view::npos;) {
    size_t end = ++start;
    while (end < operand.size() && is_name_part(operand[end])) ++end;
    visit(operand.substr(start, end - start));
  }
}

char kind_of(std::string_view operand) {
  if (operand.starts_with('[')) return 'm';
  if (operand.starts_with('{')) return 'v';
  return is_digit(operand.front()) || operand.starts_with('-') ? 'i' : 'r';
}

// The operation without its types: "mul.wide", "ld.shared", "setp".
std::string_view operation_of(std::string_view opcode) {
  constexpr auto kTelling = std::to_array<std::string_view>(
      {".wide", ".hi", ".cc", ".sat", ".global", ".shared", ".local", ".const", ".param"});
  const std::string_view stem = opcode.substr(0, opcode.find('.'));
  for (const std::string_view modifier : kTelling) {
    if (opcode.substr(stem.size()).starts_with(modifier)) return opcode.substr(0, stem.size() + modifier.size());
  }
  return stem;
}

}  // namespace

void add_ptx_facts(std::string_view body, Facts& facts, InstructionCounts& counts) {
  // The optimiser gives a register a second value only where paths join, so the last writer is one real producer.
  std::unordered_map<std::string_view, std::string_view> producers;
  for (const auto& [opcode, text] : ptx_instructions(body)) {
    const std::string_view stem = opcode.substr(0, opcode.find('.'));
    const std::string_view operation = operation_of(opcode);
    ++counts[std::string(stem)];
    if (operation != stem) ++counts[std::string(operation)];

    std::vector<std::string_view> operands = operands_in(text);
    if (stem == "call") operands.clear();
    const bool has_result = !operands.empty() && std::ranges::count(kSinks, stem) == 0;
    std::string form(opcode);
    for (const std::string_view operand : std::span(operands).subspan(has_result ? 1 : 0)) {
      (form += ' ') += kind_of(operand);
      for_each_register(operand, [&](std::string_view name) {
        const auto producer = producers.find(name);
        if (producer == producers.end()) return;
        facts.add(FactKind::kPtxPair, std::string(producer->second).append(" > ").append(operation));
      });
    }
    facts.add(FactKind::kPtxForm, form);
    if (has_result) for_each_register(operands.front(), [&](std::string_view name) { producers[name] = operation; });
  }
}

}  // namespace warpdiff
