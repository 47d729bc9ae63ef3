#pragma once

#include <set>
#include <string>
#include <string_view>

#include "generator/launch/launch.h"

// What a compiler made of a program, read without a disassembler.
namespace warpdiff {

// Instructions with their modifiers, such as "mul.wide.u32".
std::set<std::string> ptx_opcodes(std::string_view ptx);

// In hex. NVIDIA does not document the encoding; from sm_70 on, an instruction is 16 bytes, and its lowest nine bits
// choose the operation, whatever the kinds of its operands.
std::set<std::string> sass_opcodes(const Bytes& cubin);

}  // namespace warpdiff
