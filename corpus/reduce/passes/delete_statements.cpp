
#include "corpus/reduce/passes.h"
#include "corpus/reduce/plain_values.h"
#include "generator/edit/positions.h"

namespace warpdiff {

// Deletes all of a block, half of it, and so on down to one statement. A variable that loses its first value gets
// another.
void delete_statements(Program& program, Sites& sites) {
  for (const auto& [function, block, index] : positions_in(program)) {
    if (index != 0) continue;
    const bool must_return = block == &function->body && function->result;
    for (const Stretch& range : halvings(block->size() - (must_return ? 1 : 0))) {
      if (!sites.next_is_chosen()) continue;
      erase_statements(*block, range);
      return initialise_locals(program, *function);
    }
  }
}

}  // namespace warpdiff
