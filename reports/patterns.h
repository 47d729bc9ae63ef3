#pragma once

#include <span>
#include <string>

#include "reports/summary.h"

// What generation steers round, a line for each case.
namespace warpdiff {

std::string patterns_text(const Summary& summary);
std::string patterns_json(const Summary& summary);

}  // namespace warpdiff
