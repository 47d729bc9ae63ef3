#include "runner/compile/opcodes.h"

#include <fmt/format.h>

#include <bitset>

#include "runner/compile/cubin.h"

namespace warpdiff {
namespace {

constexpr size_t kOpcodes = 1 << kSassOpcodeBits;

// Takes the first word off `text`.
std::string_view take_word(std::string_view& text, std::string_view gaps = " \t\n{}") {
  text.remove_prefix(std::min(text.find_first_not_of(gaps), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(gaps));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

std::vector<PtxInstruction> ptx_instructions(std::string_view ptx) {
  std::vector<PtxInstruction> instructions;
  // What ends in a semicolon, on one line, is an instruction or a directive.
  for (size_t start = 0, end = 0; (end = ptx.find_first_of(";\n", start)) != std::string_view::npos; start = end + 1) {
    if (ptx[end] != ';') continue;
    std::string_view statement = ptx.substr(start, end - start);
    std::string_view word = take_word(statement);
    if (word.starts_with('@')) word = take_word(statement);
    const bool is_instruction = !word.empty() && std::islower(word.front()) != 0 && !word.starts_with("prototype");
    if (is_instruction) instructions.push_back({word, statement});
  }
  return instructions;
}

std::vector<std::string_view> operand_words(std::string_view operands) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = take_word(operands, " \t\n{}[],+|")).empty();) words.push_back(word);
  return words;
}

std::set<std::string> ptx_opcodes(const std::vector<PtxInstruction>& instructions) {
  std::set<std::string_view> opcodes;
  for (const PtxInstruction& instruction : instructions) opcodes.insert(instruction.opcode);
  return {opcodes.begin(), opcodes.end()};
}

std::set<std::string> sass_opcodes(const Bytes& cubin) {
  std::bitset<kOpcodes> seen;
  for (const std::span<const uint8_t> code : code_sections(cubin)) {
    for (size_t offset = 0; offset + kSassInstructionBytes <= code.size(); offset += kSassInstructionBytes) {
      seen.set((code[offset] | code[offset + 1] << 8) % kOpcodes);
    }
  }
  std::set<std::string> opcodes;
  for (size_t opcode = 0; opcode < kOpcodes; ++opcode) {
    if (seen[opcode]) opcodes.insert(fmt::format("{:03x}", opcode));
  }
  return opcodes;
}

}  // namespace warpdiff
