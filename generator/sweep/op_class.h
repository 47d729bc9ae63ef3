#pragma once

#include <string_view>

#include "generator/ir/op.h"

namespace warpdiff {

// Such as "shift". Rows of one class lower to like instructions, and so meet the same folds.
std::string_view class_of(const Op& op);

}  // namespace warpdiff
