
#include "corpus/reduce/passes.h"
#include "generator/edit/slots.h"

namespace warpdiff {

// Numbers the input slots in order of appearance, in all rows or in one. A slot's values change with its number, so a
// failure that needs rare values may get them from another seed.
void compact_inputs(Program& program, Sites& sites) {
  constexpr uint64_t kSeeds = 3;
  for (uint64_t offset = 0; offset < kSeeds; ++offset) {
    if (!sites.next_is_chosen()) continue;
    for (Variable& row : program.globals) {
      if (row.storage != Storage::kRow) continue;
      renumber_slots(program, row);
      if (row.fill.seed) *row.fill.seed += offset;
    }
  }
  for (Variable& row : program.globals) {
    if (row.storage == Storage::kRow && sites.next_is_chosen()) renumber_slots(program, row);
  }
}

}  // namespace warpdiff
