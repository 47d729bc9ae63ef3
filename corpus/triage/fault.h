#pragma once

#include <optional>
#include <string>

#include "corpus/triage/backend.h"

namespace warpdiff {

// A program made from one that faults in `build`, which instead gives a wrong value there. Nothing if none is found.
// A fault mostly comes of a wrong address, and a wrong value can be reduced without stalling the GPU.
std::optional<Specimen> fault_as_wrong_value(const Program& faulting, const std::string& build,
                                             const TriageBackend& backend);

}  // namespace warpdiff
