#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "generator/launch/launch.h"

// What a compiler made of a program, read without a disassembler.
namespace warpdiff {

struct PtxInstruction {
  std::string_view opcode;  // With its modifiers, such as "mul.wide.u32".
  std::string_view operands;
};

std::vector<PtxInstruction> ptx_instructions(std::string_view ptx);
// The registers, numbers and names among some operands, in order.
std::vector<std::string_view> operand_words(std::string_view operands);
std::set<std::string> ptx_opcodes(const std::vector<PtxInstruction>& instructions);

// NVIDIA does not document the encoding; from sm_70 on, an instruction is 16 bytes, and its lowest nine bits
// choose the operation, whatever the kinds of its operands.
inline constexpr size_t kSassInstructionBytes = 16;
inline constexpr int kSassOpcodeBits = 9;

// In hex.
std::set<std::string> sass_opcodes(const Bytes& cubin);

}  // namespace warpdiff
