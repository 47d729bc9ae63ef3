#pragma once

#include <string>
#include <vector>

#include "corpus/record/ledger.h"
#include "runner/cli/commands.h"

// From flags to what the commands work with.
namespace warpdiff {

void warn(const std::string& message);

// Such as "sm_90" or "sm_100f".
Arch parse_arch(const std::string& text);

Toolkit toolkit_from(const Flags& flags);

// What is built for, unless --arch says: the first GPU's architecture, or each one's own.
enum class Architectures : uint8_t { kFirst, kEach };

// A testbed for each GPU to use, or one that only compiles. It has no toolkit yet.
std::vector<Testbed> hardware_from(const Flags& flags, Architectures architectures = Architectures::kFirst);

// Nothing, unless the toolkit is of a later major version than the driver.
std::optional<std::string> why_driver_cannot_load(int cuda_version, const Toolkit& toolkit);

// InputError if the toolkit lacks the architecture or one of the builds. MachineError if it is too new for the driver.
Testbed equip(Testbed testbed, const Toolkit& toolkit);

std::vector<Testbed> testbeds_from(const Flags& flags, Architectures architectures = Architectures::kFirst);

// The same, but that a ptxas program will do as the toolkit if all the targets are PTX files.
std::vector<Testbed> testbeds_for_targets(const Flags& flags, std::span<const std::string> targets);

// The bugs that --known names.
Ledger known_from(const Flags& flags);

int jobs_from(const Flags& flags);

}  // namespace warpdiff
