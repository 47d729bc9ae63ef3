#include "runner/features/sass.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runner/compile/opcodes.h"

namespace warpdiff {
namespace {

enum class Writes : uint8_t {
  kNothing,  // Or only a predicate.
  kOne,
  kTwo,
  kUpToTwo,
  kUpToFour,
  kBySize,  // As a load's size says.
};
using enum Writes;

struct Row {
  uint32_t opcode;
  std::string_view name;
  Writes writes = kNothing;
  // 'a', 'b' and 'c' are the three operand fields, in capitals where they can be negated. 'v' is a value to be stored.
  std::string_view reads = {};
  uint32_t modifiers = 0;  // Counted from bit 72.
};

// Worked out by comparing compiled programs with what nvdisasm makes of them. A field in doubt is left out.
constexpr auto kRows = std::to_array<Row>({
    {0x002, "MOV", kOne, "b"},
    {0x003, "P2R", kOne},
    {0x004, "R2P", kNothing, "a"},
    {0x005, "CS2R", kUpToTwo},
    {0x006, "VOTE", kOne, "", 0x3},
    {0x007, "SEL", kOne, "ab"},
    {0x008, "FSEL", kOne, "AB"},
    {0x009, "FMNMX", kOne, "AB", 0x200},
    {0x00a, "FSET", kOne, "AB", 0xf0},
    {0x00b, "FSETP", kNothing, "AB", 0x1f0},
    {0x00c, "ISETP", kNothing, "ab", 0x7f},
    {0x00f, "VIMNMX3", kOne, "abc", 0x13},
    {0x010, "IADD3", kOne, "ABC", 0x4},
    {0x011, "LEA", kOne, "AB", 0x106},
    {0x012, "LOP3", kOne, "abc"},
    {0x013, "IABS", kOne, "b"},
    {0x014, "VABSDIFF", kOne, "abc", 0x2},
    {0x015, "VABSDIFF4", kOne, "abc"},
    {0x016, "PRMT", kOne, "abc", 0x7},
    {0x017, "IMNMX", kOne, "ab", 0x2},
    {0x019, "SHF", kOne, "abc", 0x11e},
    {0x01a, "SGXT", kOne, "ab", 0x2},
    {0x01b, "BMSK", kOne, "ab"},
    {0x01c, "PLOP3"},
    {0x01f, "PLOP3.SIGN", kNothing, "abc"},
    {0x020, "FMUL", kOne, "AB", 0x1e0},
    {0x021, "FADD", kOne, "AB", 0x1e0},
    {0x023, "FFMA", kOne, "ABC", 0x1e0},
    {0x024, "IMAD", kOne, "abC", 0x6},
    {0x025, "IMAD.WIDE", kTwo, "abC", 0x6},
    {0x026, "IDP", kOne, "abc", 0x36},
    {0x027, "IMAD.HI", kOne, "abC", 0x6},
    {0x028, "DMUL", kTwo, "AB", 0xc0},
    {0x029, "DADD", kTwo, "A", 0xc0},
    {0x02a, "DSETP", kNothing, "AB", 0xf0},
    {0x02b, "DFMA", kTwo, "ABC", 0xc0},
    {0x030, "HADD2", kOne, "AB", 0x2040},
    {0x031, "HFMA2", kOne, "ABc"},
    {0x032, "HMUL2", kOne, "AB", 0x2000},
    {0x033, "HSET2", kOne, "AB"},
    {0x034, "HSETP2", kNothing, "AB"},
    {0x035, "HFMA2.MMA", kOne, "ABc"},
    {0x036, "VIADD", kOne, "aB", 0x2},
    {0x037, "IMMA", kUpToFour, "abc", 0x50},
    {0x038, "I2I", kOne, "b", 0x30},
    {0x039, "I2IP", kOne, "abc"},
    {0x03e, "F2FP", kOne, "ab", 0x190},
    {0x040, "HMNMX2", kOne, "AB", 0x2000},
    {0x045, "I2FP", kOne, "b", 0xc4},
    {0x046, "VIADDMNMX", kOne, "aBc", 0x13},
    {0x048, "VIMNMX", kOne, "ab", 0x13},
    {0x082, "UMOV", kUpToTwo, "b"},
    {0x086, "VOTEU", kOne},
    {0x087, "USEL", kOne, "ab"},
    {0x08c, "UISETP", kNothing, "ab", 0x7f},
    {0x090, "UIADD3", kOne, "ABC", 0x4},
    {0x091, "ULEA", kOne, "AB", 0x106},
    {0x092, "ULOP3", kOne, "abc"},
    {0x096, "UPRMT", kOne, "abc"},
    {0x099, "USHF", kOne, "abc", 0x11e},
    {0x09a, "USGXT", kOne, "ab", 0x2},
    {0x09c, "UPLOP3"},
    {0x0a4, "UIMAD", kOne, "abC", 0x6},
    {0x0a5, "UIMAD.WIDE", kTwo, "abC", 0x6},
    {0x0b9, "ULDC", kBySize, "", 0xe},
    {0x0bb, "ULDC.INDEXED", kBySize, "", 0xe},
    {0x0bd, "UFLO", kOne, "b"},
    {0x0be, "UBREV", kOne, "b"},
    {0x0bf, "UPOPC", kOne, "b"},
    {0x0ca, "R2UR", kOne, "a"},
    {0x100, "FLO", kOne, "b", 0x6},
    {0x101, "BREV", kOne, "b"},
    {0x102, "FCHK", kNothing, "ab"},
    {0x104, "F2F", kOne, "b", 0xc0},
    {0x105, "F2I", kOne, "b", 0x1c1},
    {0x106, "I2F", kOne, "b", 0x30f4},
    {0x107, "FRND", kOne, "b", 0xc0},
    {0x108, "MUFU", kOne, "b", 0x3c},
    {0x109, "POPC", kOne, "b"},
    {0x110, "F2F.64", kUpToTwo, "b", 0x10c8},
    {0x111, "F2I.64", kUpToTwo, "b", 0x10c9},
    {0x112, "I2F.64", kUpToTwo, "b", 0x30cc},
    {0x113, "FRND.64", kTwo, "b", 0xc0},
    {0x118, "NOP"},
    {0x119, "S2R", kOne},
    {0x11b, "ENDCOLLECTIVE"},
    {0x11c, "B2R", kOne},
    {0x11d, "BAR", kNothing, "", 0x4c},
    {0x141, "BSYNC"},
    {0x142, "BREAK"},
    {0x143, "CALL.ABS"},
    {0x144, "CALL"},
    {0x145, "BSSY"},
    {0x146, "YIELD"},
    {0x147, "BRA"},
    {0x148, "WARPSYNC", kNothing, "", 0x6000},
    {0x149, "BRX"},
    {0x14d, "EXIT"},
    {0x150, "RET"},
    {0x155, "BMOV.FROM", kOne},
    {0x156, "BMOV.TO"},
    {0x180, "LD", kBySize, "a", 0xe},
    {0x181, "LDG", kBySize, "a", 0x8e},
    {0x182, "LDC", kBySize, "a", 0xe},
    {0x183, "LDL", kBySize, "a", 0xe},
    {0x184, "LDS", kBySize, "a", 0xe},
    {0x185, "ST", kNothing, "a", 0xe},
    {0x186, "STG", kNothing, "av", 0xe},
    {0x187, "STL", kNothing, "av", 0xe},
    {0x188, "STS", kNothing, "av", 0xe},
    {0x189, "SHFL", kOne, "a"},
    {0x18a, "ATOM", kUpToTwo, "av", 0x78006},
    {0x18c, "ATOMS", kUpToTwo, "av", 0x78006},
    {0x18d, "ATOMS.CAS", kUpToTwo, "av"},
    {0x18e, "RED", kNothing, "av", 0x38006},
    {0x1a1, "MATCH", kOne, "a", 0x2},
    {0x1a8, "ATOMG", kUpToTwo, "av", 0x78006},
    {0x1a9, "ATOMG.CAS", kUpToTwo, "av", 0x4},
    {0x1ac, "LDCU", kBySize, "", 0xe},
    {0x1c3, "S2UR", kOne},
    {0x1c4, "REDUX", kOne, "a", 0x1c2},
});
static_assert(std::ranges::is_sorted(kRows, {}, &Row::opcode));

constexpr auto kLeavers = std::to_array<std::string_view>({"BRA", "BRX", "CALL", "CALL.ABS", "EXIT", "RET"});
constexpr auto kPredicateWriters =
    std::to_array<std::string_view>({"IADD3", "IMAD.HI", "IMAD.WIDE", "LEA", "LOP3", "VIMNMX"});
constexpr uint32_t kFirstBeyondArithmetic = 0x118;
constexpr uint32_t kAlways = 7;  // As a guard.
constexpr uint8_t kZero = 255;
constexpr uint8_t kUniformZero = 63;

struct Encoding {
  std::array<uint64_t, 2> halves;

  [[nodiscard]] uint32_t field(int first, int count) const {
    return static_cast<uint32_t>(halves[first / 64] >> (first % 64)) & ((1U << count) - 1);
  }
};

SassOperand register_at(const Encoding& bits, int first, bool is_uniform) {
  const auto number = static_cast<uint8_t>(bits.field(first, 8));
  if (number == kZero || (is_uniform && number == kUniformZero)) return {'z'};
  return {.kind = is_uniform ? 'u' : 'r', .from = {number, is_uniform}};
}

// Only this field can hold anything but a register. Three bits beside the opcode say what.
SassOperand middle_operand(const Encoding& bits, bool is_uniform) {
  constexpr std::string_view kKindByForm = "-ricicuu";
  const char kind = kKindByForm[bits.field(9, 3)];
  return kind == 'r' || kind == 'u' ? register_at(bits, 32, is_uniform || kind == 'u') : SassOperand{kind};
}

void read_operands(const Row& row, const Encoding& bits, std::array<SassOperand, 3>& operands) {
  const bool is_uniform = row.name.starts_with('U');
  for (const char letter : row.reads) {
    if (letter == 'a' || letter == 'A') operands[0] = register_at(bits, 24, is_uniform);
    if (letter == 'b' || letter == 'B') operands[1] = middle_operand(bits, is_uniform);
    if (letter == 'v') operands[1] = register_at(bits, 32, false);
    if (letter == 'c' || letter == 'C') operands[2] = register_at(bits, 64, is_uniform);
    if (letter == 'A') operands[0].is_negated = bits.field(72, 1) != 0;
    if (letter == 'B') operands[1].is_negated = operands[1].kind != 'i' && bits.field(63, 1) != 0;
    if (letter == 'C') operands[2].is_negated = bits.field(75, 1) != 0;
  }
}

void read_result(const Row& row, const Encoding& bits, SassInstruction& instruction) {
  constexpr auto kWidthBySize = std::to_array({1, 1, 1, 1, 1, 2, 4, 4});
  const bool is_uniform = row.name.starts_with('U') || row.name.ends_with("UR") || row.name == "VOTEU" ||
                          row.name == "LDCU" || row.name == "REDUX";
  const SassOperand result = register_at(bits, 16, is_uniform);
  if (row.writes == kNothing || !result.is_register()) return;
  instruction.result = result.from;
  if (row.writes == kTwo) instruction.result_width = 2;
  if (row.writes == kBySize) instruction.result_width = kWidthBySize[bits.field(73, 3)];
  instruction.clobbered_width = row.writes == kUpToFour ? 4 : row.writes == kUpToTwo ? 2 : instruction.result_width;
}

SassInstruction decode(const Encoding& bits) {
  const uint32_t opcode = bits.field(0, kSassOpcodeBits);
  const auto* row = std::ranges::lower_bound(kRows, opcode, {}, &Row::opcode);
  if (row == kRows.end() || row->opcode != opcode) return {fmt::format("{:#05x}", opcode)};
  SassInstruction instruction = {.name = std::string(row->name),
                                 .is_known = true,
                                 .modifiers = bits.field(72, 20) & row->modifiers,
                                 .is_guarded = bits.field(12, 4) != kAlways};
  const uint32_t form = opcode < kFirstBeyondArithmetic ? bits.field(72, 9) | bits.field(90, 1) << 9 : 0;
  instruction.variant =
      instruction.modifiers << 12 | form << 2 | bits.field(15, 1) << 1 | (instruction.is_guarded ? 1 : 0);
  instruction.immediate = static_cast<uint32_t>(bits.halves[0] >> 32);
  read_operands(*row, bits, instruction.operands);
  read_result(*row, bits, instruction);
  instruction.leaves =
      std::ranges::count(kLeavers, row->name) > 0 && (!instruction.is_guarded || row->name.starts_with("CALL"));
  instruction.also_writes_predicate =
      std::ranges::count(kPredicateWriters, row->name) > 0 && bits.field(81, 3) != kAlways;
  instruction.adds_two_carries = row->name == "IADD3" && bits.field(74, 1) != 0 && bits.field(77, 3) != kAlways;
  if (row->name == "BSSY") instruction.barrier = static_cast<int>(bits.field(16, 4));
  return instruction;
}

}  // namespace

std::vector<SassInstruction> decode_sass(std::span<const uint8_t> code) {
  static_assert(sizeof(Encoding) == kSassInstructionBytes);
  std::vector<SassInstruction> instructions;
  instructions.reserve(code.size() / sizeof(Encoding));
  for (; code.size() >= sizeof(Encoding); code = code.subspan(sizeof(Encoding))) {
    Encoding bits;
    std::memcpy(&bits, code.data(), sizeof(bits));
    instructions.push_back(decode(bits));
  }
  return instructions;
}

}  // namespace warpdiff
