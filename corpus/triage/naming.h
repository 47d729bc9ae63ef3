#pragma once

#include <string>
#include <vector>

#include "corpus/record/case.h"

namespace warpdiff {

// What went wrong, as a title starts: "ptxas: wrong result".
std::string headline(const std::string& stage, const Outcome& outcome);

// Such as "ptxas: wrong result for min(min(a, neg(b)), c) on i32".
std::string title_of(const Case& shown, const std::string& stage, const Outcome& outcome, const Rate& rate);

// Names for its folder, the best first. They come from its signature or its kernel, so that campaigns tend to agree.
std::vector<std::string> ids_for(const Case& shown, const Outcome& outcome);

}  // namespace warpdiff
