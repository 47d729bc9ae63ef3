#pragma once

#include <span>
#include <string_view>

#include "generator/ir/program.h"

namespace warpdiff {

// A kind of program that once broke NVIDIA's compiler, and the example of it in seeds/NAME/program.wd.
struct SeedClass {
  std::string_view name;  // Also the name of the profile that generates more of the kind.
  Program program;
};

// Sorted by name.
std::span<const SeedClass> seed_classes();

}  // namespace warpdiff
