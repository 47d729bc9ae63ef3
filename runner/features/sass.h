#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// As much of the machine code's undocumented encoding as features need. It holds from sm_70 on.
namespace warpdiff {

struct SassRegister {
  uint8_t number = 0;
  bool is_uniform = false;
  bool operator==(const SassRegister&) const = default;
};

struct SassOperand {
  // 'r' a register, 'z' the zero register, 'u' a uniform register, 'i' an immediate, 'c' a constant; 0 for none.
  char kind = 0;
  bool is_negated = false;
  SassRegister from = {};

  [[nodiscard]] bool is_register() const { return kind == 'r' || kind == 'u'; }
};

struct SassInstruction {
  std::string name;  // NVIDIA's, or the opcode in hex if it is unknown. Then nothing else is decoded.
  bool is_known = false;
  uint32_t modifiers = 0;  // The bits that choose signs, widths, comparisons and rounding.
  // Those, any others of arithmetic, such as a truth table, and the sense of its predicates.
  uint32_t variant = 0;
  uint32_t immediate = 0;  // If an operand is one.
  bool is_guarded = false;
  bool also_writes_predicate = false;  // Arithmetic that gives a carry or a comparison too.
  bool adds_two_carries = false;
  std::optional<SassRegister> result = {};
  int result_width = 1;     // How many registers it writes for certain.
  int clobbered_width = 1;  // How many it may write.
  std::array<SassOperand, 3> operands = {};
  bool leaves = false;  // The next instruction is not reached from this one, or only after a call.
  int barrier = 0;      // Of a BSSY. Nested regions need different ones.
};

std::vector<SassInstruction> decode_sass(std::span<const uint8_t> code);

}  // namespace warpdiff
