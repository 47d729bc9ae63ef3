#pragma once

#include <span>
#include <vector>

#include "corpus/compiler_feature.h"

namespace warpdiff {

CompilerFeatures common_to(const CompilerFeatures& left, const CompilerFeatures& right);
CompilerFeatures lacking_in(const CompilerFeatures& had, const CompilerFeatures& wanted);
CompilerFeatures union_of(std::span<const CompilerFeatures> sets);

struct Pick {
  size_t index = 0;
  CompilerFeatures duty;  // The wanted features that no earlier pick has.
  bool operator==(const Pick&) const = default;
};

// Few sets that between them have every wanted feature that any has, none of them redundant, the richest first.
// Of equally good sets, the earlier is taken.
std::vector<Pick> small_cover(std::span<const CompilerFeatures> sets, const CompilerFeatures& wanted);

}  // namespace warpdiff
