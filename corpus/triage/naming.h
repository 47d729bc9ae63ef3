#pragma once

#include <string>

#include "corpus/finding.h"

namespace warpdiff {

// What went wrong, as a title starts: "ptxas: wrong result".
std::string headline(const std::string& stage, const Outcome& outcome);

// Such as "ptxas: wrong result for min(min(a, neg(b)), c) on i32".
std::string title_of(const Finding& finding);

// A folder's name, made from the cause alone, so that campaigns which find the same form of a bug agree on it.
std::string id_of(const Finding& finding);

// Eight hex digits that depend on the text and on nothing else.
std::string short_hash(std::string_view text);

}  // namespace warpdiff
