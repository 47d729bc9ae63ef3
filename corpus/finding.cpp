#include "corpus/finding.h"

namespace warpdiff {

std::vector<const Program*> Neighbours::around(const Program& program) const {
  std::vector<const Program*> module;
  module.reserve(programs.size() + 1);
  for (const Program& neighbour : programs) module.push_back(&neighbour);
  module.insert(module.begin() + static_cast<ptrdiff_t>(position), &program);
  return module;
}

}  // namespace warpdiff
