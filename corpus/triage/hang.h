#pragma once

#include <optional>

#include "corpus/triage/backend.h"

namespace warpdiff {

// The program with a bound on its loops, if the build that hung on it then gives a wrong value. That is far cheaper to
// reduce, and kinder to the GPU.
std::optional<Specimen> hang_as_wrong_value(const Program& hanging, const std::string& build,
                                            const TriageBackend& backend);

}  // namespace warpdiff
