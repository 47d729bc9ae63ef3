
#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/positions.h"
#include "generator/ir/walk.h"

namespace warpdiff {

// Slices the kernel: keeps half of its stores to outputs, or a quarter, and so on down to one.
void keep_some_outputs(Program& program, Sites& sites) {
  size_t stores = 0;
  for_each_stmt(program.kernel.body, [&](const Stmt& stmt) { stores += writes_output(program, stmt) ? 1 : 0; });
  for (const Stretch& kept : halvings(stores)) {
    if (kept.end - kept.begin == stores || !sites.next_is_chosen()) continue;
    size_t next = 0;
    return erase_statements_if(program.kernel.body, [&](const Stmt& stmt) {
      if (!writes_output(program, stmt)) return false;
      const size_t number = next++;
      return number < kept.begin || number >= kept.end;
    });
  }
}

}  // namespace warpdiff
