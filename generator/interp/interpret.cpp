#include "generator/interp/interpret.h"

#include <fmt/core.h>

#include "generator/interp/grid.h"
#include "generator/text/text.h"

namespace warpdiff {

Interpretation interpret(const Program& program) {
  interp::Run run(program);  // Outlives the try, as it owns some of the expressions that get blamed.
  try {
    return {.outputs = interp::Grid(run).run(), .ambiguities = std::move(run.ambiguities)};
  } catch (const interp::Undefined& undefined) {
    std::string problem = fmt::format("{}block {}, thread {}: {}", run.child.empty() ? "" : "child " + run.child + ", ",
                                      run.child.empty() ? undefined.block.value_or(0) : run.child_block, undefined.lane,
                                      undefined.what());
    if (undefined.where != nullptr) problem += ": " + print(*undefined.where);
    return {.status = Interpretation::Status::kUndefined, .problem = std::move(problem)};
  } catch (const interp::OutOfFuel& exhausted) {
    return {.status = Interpretation::Status::kOutOfFuel, .problem = exhausted.what()};
  }
}

}  // namespace warpdiff
