#include "runner/compile/read_only_loads.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "runner/compile/opcodes.h"

namespace warpdiff {
namespace {

// The kernel parameters that each register may point into, wherever it is assigned.
using PointerParameters = std::set<std::string_view>;
using Pointees = std::map<std::string_view, PointerParameters>;

Pointees pointees_in(const std::vector<PtxInstruction>& instructions) {
  Pointees pointees;
  std::map<std::string_view, std::string_view> loaded_from;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [opcode, operands] : instructions) {
      const std::vector<std::string_view> words = operand_words(operands);
      if (words.size() < 2 || opcode.starts_with("st.")) continue;
      if (opcode.starts_with("ld.param")) loaded_from[words[0]] = words[1];
      if (operands.find('[') != std::string_view::npos) continue;
      PointerParameters& into = pointees[words[0]];
      const size_t before = into.size();
      // A parameter that is only a number may be part of any address.
      if (opcode.starts_with("cvta.to.global") && loaded_from.contains(words[1])) into.insert(loaded_from[words[1]]);
      for (size_t source = 1; source < words.size(); ++source) {
        if (words[source] != words[0]) into.insert(pointees[words[source]].begin(), pointees[words[source]].end());
      }
      has_grown |= into.size() > before;
    }
  }
  return pointees;
}

}  // namespace

bool loads_written_memory_as_read_only(std::string_view ptx) {
  const std::vector<PtxInstruction> instructions = ptx_instructions(ptx);
  Pointees pointees = pointees_in(instructions);
  PointerParameters read_only;
  PointerParameters written;
  for (const auto& [opcode, operands] : instructions) {
    const size_t address = operands.find('[');
    if (address == std::string_view::npos) continue;
    const PointerParameters& reached = pointees[operand_words(operands.substr(address)).at(0)];
    if (opcode.starts_with("ld.global.nc")) read_only.insert(reached.begin(), reached.end());
    if (opcode.starts_with("st.") || opcode.starts_with("atom.") || opcode.starts_with("red.")) {
      written.insert(reached.begin(), reached.end());
    }
  }
  return std::ranges::any_of(read_only, [&](std::string_view parameter) { return written.contains(parameter); });
}

}  // namespace warpdiff
