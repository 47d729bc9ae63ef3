#pragma once

#include <nlohmann/json.hpp>

#include "reports/summary.h"

namespace warpdiff {

// What `summary_json` prints. Scripts depend on it: keys may be added, but never renamed or removed.
nlohmann::json summary_record(const Summary& summary);

}  // namespace warpdiff
