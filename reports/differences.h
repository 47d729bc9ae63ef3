#pragma once

#include <span>
#include <string>
#include <vector>

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

struct BuildOutputs {
  std::string build;
  Outputs outputs;
};

// An output that some build gets wrong. Values are as `describe_value` gives them.
struct WrongOutput {
  std::string place;                // Such as "out[1] of thread 0 in block 1".
  std::vector<std::string> inputs;  // That thread's, such as "in[0]=0x00000003".
  std::string expected;
  std::vector<std::string> actual;  // One for each build.
};

struct Differences {
  std::vector<std::string> builds;
  std::vector<WrongOutput> first;
  size_t differing = 0;
  size_t compared = 0;
};

// Where builds depart from the interpreter.
Differences find_differences(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds);

// The first wrong outputs, each with its thread, that thread's inputs and every build's value. Empty if there are none.
std::string describe_differences(const Differences& differences);
std::string describe_differences(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds);

// The first outputs in the same form, for a run in which the builds, if any, got all of them right.
std::string describe_outputs(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds);

// In hex, as wide as the type; a float also as a number.
std::string describe_value(Scalar type, Word bits);

}  // namespace warpdiff
