#include "generator/interp/interpret.h"

#include <fmt/core.h>

#include "generator/interp/machine.h"
#include "generator/text/text.h"

namespace warpdiff {

Interpretation interpret(const Program& program) {
  uint32_t block = 0;
  std::optional<interp::Machine> machine;  // Outlives the try, as it owns some of the expressions that get blamed.
  try {
    machine.emplace(program);
    for (; block < program.shape.blocks; ++block) machine->run_block(block);
    return {.outputs = machine->outputs()};
  } catch (const interp::Undefined& undefined) {
    std::string problem = fmt::format("block {}, thread {}: {}", block, undefined.lane, undefined.what());
    if (undefined.where != nullptr) problem += ": " + print(*undefined.where);
    return {.status = Interpretation::Status::kUndefined, .problem = std::move(problem)};
  } catch (const interp::OutOfFuel& exhausted) {
    return {.status = Interpretation::Status::kOutOfFuel, .problem = exhausted.what()};
  }
}

}  // namespace warpdiff
