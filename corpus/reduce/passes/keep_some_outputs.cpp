#include "corpus/reduce/cuts.h"
#include "corpus/reduce/passes.h"

namespace warpdiff {

// Slices the kernel: keeps half of its stores to outputs, or a quarter, and so on down to one.
void keep_some_outputs(Program& program, Sites& sites) {
  const size_t stores = count_output_stores(program);
  for (const Stretch& kept : halvings(stores)) {
    if (kept.end - kept.begin == stores || !sites.next_is_chosen()) continue;
    return erase_output_stores(program, [&](size_t store) { return store < kept.begin || store >= kept.end; });
  }
}

}  // namespace warpdiff
