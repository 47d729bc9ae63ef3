#pragma once

#include <optional>
#include <string>

#include "generator/ir/program.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

// What the toolkit lacks to build programs with children, and how to get it.
std::optional<std::string> why_no_child_launches(const Toolkit& toolkit);

// Tries one. Any other trouble is left to the real work, which reports it.
std::optional<std::string> why_gpu_refuses_children(const Testbed& testbed);

// If this does not link and run, the installation or the GPU is at fault for whatever else with children does not.
const Program& simplest_child_launch();

}  // namespace warpdiff
