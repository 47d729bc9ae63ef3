#pragma once

#include <nlohmann/json.hpp>

#include "reports/differences.h"

// The form in evidence.json. Keys may be added, but never renamed or removed.
namespace warpdiff {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongOutput, place, inputs, expected, actual)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Differences, builds, first, differing, compared)

}  // namespace warpdiff
