#include "generator/emit/linkage.h"

#include "generator/ir/usage.h"

namespace warpdiff {

std::vector<std::string> Linkage::flags() const {
  std::vector<std::string> flags;
  if (has_children) flags.emplace_back(kRelocatableFlag);
  if (register_cap > 0) flags.push_back(std::string(kRegisterCapFlag) + std::to_string(register_cap));
  return flags;
}

Linkage linkage_of(const Program& program) { return {has_children(program), register_cap_of(program)}; }

Linkage linkage_of(std::span<const Program* const> programs) {
  for (const Program* program : programs) {
    if (has_children(*program)) return linkage_of(*program);
  }
  return {};
}

}  // namespace warpdiff
