#pragma once

#include <span>
#include <string>

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

struct BuildOutputs {
  std::string build;
  Outputs outputs;
};

// The first outputs in which a build departs from the interpreter, each with its thread, that thread's inputs and
// every build's value. Empty if there are none.
std::string describe_differences(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds);

// In hex, as wide as the type; a float also as a number.
std::string describe_value(Scalar type, Word bits);

}  // namespace warpdiff
