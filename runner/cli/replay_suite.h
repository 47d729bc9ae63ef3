#pragma once

#include "runner/cli/commands.h"

namespace warpdiff {

// Whether a target is a suite or one of its tests, or a flag is given that only a suite takes.
bool asks_for_suite(const Flags& flags);

// With no GPU and no --arch, they build for `arch`.
std::vector<Testbed> testbeds_for_suite(const Flags& flags, Arch arch);

ExitStatus replay_suite_command(const Flags& flags);

}  // namespace warpdiff
