#pragma once

#include <string>
#include <vector>

#include "reports/summary.h"

namespace warpdiff {

// The words of `report --only`.
std::vector<std::string> selection_words();

// Drops the findings that do not fit. Words for one property, such as two statuses, are alternatives.
void keep_only(const std::vector<std::string>& words, Summary& summary);

}  // namespace warpdiff
