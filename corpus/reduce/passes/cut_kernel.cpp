#include "corpus/reduce/cuts.h"
#include "corpus/reduce/passes.h"

namespace warpdiff {

// Cuts the kernel in two. The variables that cross the cut become the outputs of the first part or the inputs of the
// second.
void cut_kernel(Program& program, Sites& sites) {
  for (size_t index = 1; index < program.kernel.body.size(); ++index) {
    if (sites.next_is_chosen()) return keep_start(program, index);
    if (sites.next_is_chosen()) return keep_end(program, index);
  }
}

}  // namespace warpdiff
