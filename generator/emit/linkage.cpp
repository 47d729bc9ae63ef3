#include "generator/emit/linkage.h"

#include "generator/emit/second_file.h"
#include "generator/ir/usage.h"

namespace warpdiff {

std::vector<std::string> Linkage::flags() const {
  std::vector<std::string> flags;
  if (has_children) flags.emplace_back(kRelocatableFlag);
  if (register_cap > 0) flags.push_back(std::string(kRegisterCapFlag) + std::to_string(register_cap));
  if (is_cpp20) flags.emplace_back("-std=c++20");
  return flags;
}

Linkage linkage_of(const Program& program) {
  return {.has_children = has_children(program),
          .register_cap = register_cap_of(program),
          .is_spelled = !program.spellings.empty(),
          .is_cpp20 = is_spelled_with(program, Feature::kCpp20),
          .has_headers = is_spelled_with(program, Feature::kLibraries),
          .has_second_file = std::ranges::count(functions_in_second_file(program), true) > 0};
}

Linkage linkage_of(std::span<const Program* const> programs) {
  Linkage all;
  for (const Program* program : programs) {
    const Linkage own = linkage_of(*program);
    if (!all.has_children) all.register_cap = own.register_cap;
    all.has_children |= own.has_children;
    all.is_spelled |= own.is_spelled;
    all.is_cpp20 |= own.is_cpp20;
    all.has_headers |= own.has_headers;
    all.has_second_file |= own.has_second_file;
  }
  all.has_second_file &= !all.has_children;
  return all;
}

}  // namespace warpdiff
