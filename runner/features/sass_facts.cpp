#include <fmt/format.h>

#include "runner/features/facts.h"
#include "runner/features/sass.h"

namespace warpdiff {
namespace {

// The instruction that last wrote each register, on the way through the code that takes no branch.
class Producers {
 public:
  [[nodiscard]] const SassInstruction* of(SassRegister from) const { return by_register_[index_of(from)]; }

  void note(const SassInstruction& instruction) {
    if (!instruction.is_known || instruction.leaves) by_register_ = {};
    if (!instruction.result) return;
    for (int part = 0; part < instruction.clobbered_width; ++part) {
      by_register_[index_of(*instruction.result) + part] = part < instruction.result_width ? &instruction : nullptr;
    }
  }

 private:
  static constexpr size_t kFile = 256 + 4;  // With room for a wide result at the end.

  static size_t index_of(SassRegister from) { return from.number + (from.is_uniform ? kFile : 0); }

  std::array<const SassInstruction*, 2 * kFile> by_register_ = {};
};

std::string variant_of(const SassInstruction& instruction) {
  return instruction.modifiers == 0 ? instruction.name
                                    : fmt::format("{}.{:x}", instruction.name, instruction.modifiers);
}

void add_form(const SassInstruction& instruction, Facts& facts) {
  std::string words = variant_of(instruction);
  bool is_uniform = instruction.result && instruction.result->is_uniform;
  for (const SassOperand& operand : instruction.operands) {
    if (operand.kind == 0) continue;
    words += operand.is_negated ? " -" : " ";
    words += operand.kind;
    is_uniform |= operand.kind == 'u';
  }
  facts.add(is_uniform ? FactKind::kUniform : FactKind::kSassForm, words);
  if (instruction.is_guarded) facts.add(FactKind::kSassForm, "guarded " + instruction.name);
}

void add_pairs(const SassInstruction& consumer, const Producers& producers, Facts& facts) {
  for (size_t position = 0; position < consumer.operands.size(); ++position) {
    const SassOperand& operand = consumer.operands[position];
    const SassInstruction* producer = operand.is_register() ? producers.of(operand.from) : nullptr;
    if (producer == nullptr) continue;
    std::string words = variant_of(*producer) + " > " + consumer.name + (operand.is_negated ? " -" : " ");
    words += "abc"[position];
    facts.add(operand.from.is_uniform ? FactKind::kUniform : FactKind::kSassPair, words);
  }
}

}  // namespace

void add_sass_facts(std::span<const uint8_t> code, Facts& facts, InstructionCounts& counts) {
  Producers producers;
  const std::vector<SassInstruction> instructions = decode_sass(code);
  for (const SassInstruction& instruction : instructions) {
    if (instruction.name == "NOP") continue;  // Padding.
    ++counts[instruction.name.substr(0, instruction.name.find('.'))];
    add_form(instruction, facts);
    add_pairs(instruction, producers, facts);
    producers.note(instruction);
    if (instruction.name == "BSSY") facts.add(FactKind::kConvergence, fmt::format("depth {}", instruction.barrier + 1));
  }
}

}  // namespace warpdiff
