#include "runner/features/same_sass.h"

#include <map>
#include <set>

#include "generator/rng.h"
#include "runner/features/sass.h"

namespace warpdiff {
namespace {

// Equal numbers stand for values that were computed in the same way.
using ValueNumber = uint64_t;
using Registers = std::map<std::pair<bool, int>, ValueNumber>;

// Where parameters lie, and which instruction fetches them, differs between architectures.
constexpr ValueNumber kParameterValue = 1;

ValueNumber value_of(const SassOperand& operand, const SassInstruction& instruction, Registers& registers) {
  ValueNumber value = operand.kind == 'c' ? kParameterValue : 0;
  if (operand.kind == 'i') value = combine(0, instruction.immediate);
  if (operand.is_register()) value = registers[{operand.from.is_uniform, operand.from.number}];
  return combine(value, operand.is_negated ? 1 : 0);
}

ValueNumber value_of(const SassInstruction& instruction, Registers& registers) {
  const std::string name = instruction.name == "HFMA2.MMA" ? "HFMA2" : instruction.name;
  ValueNumber value = combine(std::hash<std::string>()(name), instruction.variant);
  for (const SassOperand& operand : instruction.operands)
    value = combine(value, value_of(operand, instruction, registers));
  return value;
}

void add_values(std::span<const uint8_t> code, std::multiset<ValueNumber>& values) {
  Registers registers;
  for (const SassInstruction& instruction : decode_sass(code)) {
    const bool fetches = instruction.name.find("LDC") != std::string::npos;
    const ValueNumber value = fetches ? kParameterValue : value_of(instruction, registers);
    if (!fetches && instruction.name != "NOP") values.insert(value);
    for (int part = 0; instruction.result && part < instruction.result_width; ++part) {
      registers[{instruction.result->is_uniform, instruction.result->number + part}] = fetches ? value : value + part;
    }
  }
}

std::multiset<ValueNumber> values_in(const Bytes& cubin) {
  std::multiset<ValueNumber> values;
  for (const auto section : code_sections(cubin)) add_values(section, values);
  return values;
}

}  // namespace

bool compute_alike(const Bytes& cubin, const Bytes& other) { return values_in(cubin) == values_in(other); }

}  // namespace warpdiff
