#include "runner/harness/compiled_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/compile/cubin.h"
#include "runner/compile/opcodes.h"
#include "runner/features/sass.h"

namespace warpdiff {
namespace {

bool only_moves_data(std::string_view opcode) {
  const std::string_view base = opcode.substr(0, opcode.find('.'));
  if (base == "cvt")
    return opcode.find(".f") == std::string_view::npos && opcode.find(".sat") == std::string_view::npos;
  return (base == "ld" && !opcode.starts_with("ld.global.nc")) || base == "st" || base == "mov" || base == "cvta" ||
         base == "ret";
}

// "max.s32" becomes "min.32": a compiler handles such variants in one place.
std::string without_signs(std::string opcode) {
  for (const char* whole : {"cvt.sat", "setp", "ld.global.nc", "bra", "call"}) {
    if (opcode.starts_with(whole)) return whole;
  }
  if (opcode.starts_with("sub.")) opcode.replace(0, 3, "add");
  if (opcode.starts_with("max.")) opcode.replace(0, 3, "min");
  for (size_t at = 0; at + 2 < opcode.size(); ++at) {
    const bool is_sign = opcode[at] == '.' && std::string_view("sub").find(opcode[at + 1]) != std::string_view::npos;
    if (is_sign && std::isdigit(opcode[at + 2]) != 0) opcode.erase(at + 1, 1);
  }
  return opcode;
}

// Notes the registers that hold constants, and says whether this instruction only makes another.
bool folds(const PtxInstruction& instruction, std::set<std::string_view>& constants) {
  const std::string_view operands = instruction.operands;
  const bool writes_several = operands.find('{') < operands.find(',');
  const size_t split = std::min(operands.find(writes_several ? '}' : ','), operands.size());
  const std::vector<std::string_view> sources = operand_words(operands.substr(split));
  const bool is_constant = !sources.empty() && std::ranges::all_of(sources, [&](std::string_view source) {
    return std::isdigit(source.front()) != 0 || source.front() == '-' || constants.contains(source);
  });
  for (const std::string_view result : operand_words(operands.substr(0, split))) {
    if (is_constant) {
      constants.insert(result);
    } else {
      constants.erase(result);
    }
  }
  return is_constant;
}

bool is_plumbing(const SassInstruction& instruction) {
  static const Labels names = {"MOV", "UMOV", "LDC", "ULDC", "LDG", "STG", "EXIT", "NOP", "HFMA2.MMA"};
  return names.contains(instruction.name);
}

// Such as "LEA+negation 106 rr": what sets it apart in kind, then its modifiers and the kinds of its operands.
std::string form_of(const SassInstruction& instruction) {
  std::string operands;
  for (const SassOperand& operand : instruction.operands) {
    if (operand.kind != 0) operands += operand.kind;
  }
  const bool negates = std::ranges::any_of(instruction.operands, &SassOperand::is_negated);
  const bool is_packed = instruction.name == "VIADD" && instruction.modifiers != 0;
  return fmt::format("{}{}{}{}{} {:x} {}", instruction.name, is_packed ? ".16x2" : "",
                     instruction.also_writes_predicate ? "+predicate" : "",
                     instruction.adds_two_carries ? "+carries" : "", negates ? "+negation" : "", instruction.modifiers,
                     operands);
}

}  // namespace

Instructions computing_instructions(std::string_view ptx) {
  Instructions computing;
  std::set<std::string_view> constants;
  for (const PtxInstruction& instruction : ptx_instructions(ptx)) {
    if (folds(instruction, constants) || only_moves_data(instruction.opcode)) continue;
    computing.push_back(without_signs(std::string(instruction.opcode)));
  }
  std::ranges::sort(computing);
  return computing;
}

CompiledCode compiled_code_of(const CompileResult& compiled) {
  if (compiled.status != CompileResult::kCompiled) return {};
  CompiledCode code = {computing_instructions(compiled.ptx)};
  for (const auto section : code_sections(compiled.cubin)) {
    for (const SassInstruction& instruction : decode_sass(section)) {
      if (!is_plumbing(instruction)) code.sass.push_back(form_of(instruction));
    }
  }
  std::ranges::sort(code.sass);
  return code;
}

}  // namespace warpdiff
