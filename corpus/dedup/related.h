#pragma once

#include <span>
#include <string>
#include <vector>

#include "corpus/record/bug.h"

namespace warpdiff {

// For each bug, the places of a few others that merely look like it, the likest first. That merges nothing.
std::vector<std::vector<size_t>> possibly_related(std::span<const Bug> bugs);

// The id of the bug in `catalogue` that experiments take for the same as this one, or empty.
std::string catalogued_as(const Bug& bug, std::span<const Bug> catalogue);

}  // namespace warpdiff
