#include "runner/lab/fingerprint.h"

#include <algorithm>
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
  if (opcode.starts_with("max.")) opcode.replace(0, 3, "min");
  for (size_t at = 0; at + 2 < opcode.size(); ++at) {
    const bool is_sign = opcode[at] == '.' && std::string_view("sub").find(opcode[at + 1]) != std::string_view::npos;
    if (is_sign && std::isdigit(opcode[at + 2]) != 0) opcode.erase(at + 1, 1);
  }
  return opcode;
}

bool computes(const Bytes& cubin) {
  // MOV, HFMA2.MMA as a move, LDC, ULDC, LDG, STG, EXIT, BRA and NOP.
  const std::set<std::string> plumbing = {"002", "035", "182", "0b9", "181", "186", "14d", "147", "118"};
  return !std::ranges::includes(plumbing, sass_opcodes(cubin));
}

}  // namespace

Fingerprint fingerprint_of(Lab& lab, Program program, const BuildMode& mode) {
  // It is never run, and rows would add their address arithmetic to every fingerprint.
  for (Variable& global : program.globals) {
    if (global.storage == Storage::kRow) global.storage = Storage::kBuffer;
  }
  const CompileResult compiled = lab.compile(std::array{&std::as_const(program)}, mode, true);
  if (compiled.status != CompileResult::kCompiled) return {};
  Fingerprint fingerprint;
  for (const std::string& opcode : ptx_opcodes(compiled.ptx)) {
    if (!only_moves_data(opcode)) fingerprint.instructions.insert(without_signs(opcode));
  }
  // Code that was folded away whole looks the same whatever the bug.
  if (!computes(compiled.cubin)) return fingerprint;
  std::string code;
  for (const auto section : code_sections(compiled.cubin)) code.append(section.begin(), section.end());
  fingerprint.code = short_hash(code);
  return fingerprint;
}

}  // namespace warpdiff
