#include "runner/harness/fingerprint.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "corpus/triage/naming.h"
#include "runner/compile/cubin.h"
#include "runner/compile/opcodes.h"

namespace warpdiff {
namespace {

bool only_moves_data(std::string_view opcode) {
  const std::string_view base = opcode.substr(0, opcode.find('.'));
  if (base == "cvt")
    return opcode.find(".f") == std::string_view::npos && opcode.find(".sat") == std::string_view::npos;
  return base == "ld" || base == "st" || base == "mov" || base == "cvta" || base == "ret";
}

// "max.s32" becomes "min.32": a compiler handles such variants in one place.
std::string without_signs(std::string opcode) {
  if (opcode.starts_with("cvt.sat.")) return "cvt.sat";
  if (opcode.starts_with("setp.")) return "setp";
  if (opcode.starts_with("sub.")) opcode.replace(0, 3, "add");
  if (opcode.starts_with("max.")) opcode.replace(0, 3, "min");
  for (size_t at = 0; at + 2 < opcode.size(); ++at) {
    const bool is_sign = opcode[at] == '.' && std::string_view("sub").find(opcode[at + 1]) != std::string_view::npos;
    if (is_sign && std::isdigit(opcode[at + 2]) != 0) opcode.erase(at + 1, 1);
  }
  return opcode;
}

// Notes the registers that hold constants, and says whether this instruction only makes another.
bool folds(const PtxInstruction& instruction, Labels& constants) {
  const std::string_view operands = instruction.operands;
  const bool writes_several = operands.find('{') < operands.find(',');
  const size_t split = std::min(operands.find(writes_several ? '}' : ','), operands.size());
  const auto words = [](std::string_view text) {
    std::string spaced(text);
    std::ranges::replace_if(
        spaced, [](char letter) { return letter == ',' || letter == '{' || letter == '}'; }, ' ');
    std::istringstream stream(spaced);
    return std::vector<std::string>(std::istream_iterator<std::string>(stream), {});
  };
  const std::vector<std::string> sources = words(operands.substr(split));
  const bool is_constant = !sources.empty() && std::ranges::all_of(sources, [&](const std::string& source) {
    return std::isdigit(source.front()) != 0 || source.front() == '-' || constants.contains(source);
  });
  for (const std::string& result : words(operands.substr(0, split))) {
    if (is_constant) {
      constants.insert(result);
    } else {
      constants.erase(result);
    }
  }
  return is_constant;
}

bool computes(const Bytes& cubin) {
  // MOV, HFMA2.MMA as a move, LDC, ULDC, LDG, STG, EXIT, BRA and NOP.
  const std::set<std::string> plumbing = {"002", "035", "182", "0b9", "181", "186", "14d", "147", "118"};
  return !std::ranges::includes(plumbing, sass_opcodes(cubin));
}

}  // namespace

Fingerprint fingerprint_of(Harness& harness, Program program, const BuildMode& mode) {
  // It is never run, and rows would add their address arithmetic to every fingerprint.
  for (Variable& global : program.globals) {
    if (global.storage == Storage::kRow) global.storage = Storage::kBuffer;
  }
  const CompileResult compiled = harness.compile(std::array{&std::as_const(program)}, mode, true);
  if (compiled.status != CompileResult::kCompiled) return {};
  Fingerprint fingerprint;
  Labels constants;
  for (const PtxInstruction& instruction : ptx_instructions(compiled.ptx)) {
    if (folds(instruction, constants) || only_moves_data(instruction.opcode)) continue;
    fingerprint.instructions.insert(without_signs(std::string(instruction.opcode)));
  }
  // Code that was folded away whole looks the same whatever the bug.
  if (!computes(compiled.cubin)) return fingerprint;
  std::string code;
  for (const auto section : code_sections(compiled.cubin)) code.append(section.begin(), section.end());
  fingerprint.code = short_hash(code);
  return fingerprint;
}

}  // namespace warpdiff
