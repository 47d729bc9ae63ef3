#pragma once

#include "corpus/store/stored_record.h"
#include "corpus/triage/knowledge.h"

namespace warpdiff {

// What replaces the intrinsics that the catalogue knows to be miscompiled under -G too.
inline PatternSet catalogued_fallbacks() {
  std::vector<Bug> bugs;
  std::ranges::copy_if(catalogued_bugs(), std::back_inserter(bugs),
                       [](const Bug& bug) { return bug.first().explanation.stage == "ptxas or front end"; });
  return knowledge_in({.gpu = "any"}, std::move(bugs)).to_avoid;
}

}  // namespace warpdiff
