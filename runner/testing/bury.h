#pragma once

#include <string>

#include "generator/ir/program.h"

namespace warpdiff {

// The IR of one of runner/testdata/known-bugs.
Program known_bug(const std::string& name);

// Scatters the statements of a known bug through the host's kernel, and mixes its results into the host's outputs.
Program buried(const Program& bug, Program host, uint64_t seed);

}  // namespace warpdiff
