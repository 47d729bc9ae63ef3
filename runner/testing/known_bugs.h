#pragma once

#include "corpus/store/stored_record.h"
#include "corpus/triage/knowledge.h"

namespace warpdiff {

// What replaces the intrinsics and spellings that the catalogue knows to go wrong at every level, or under -G.
inline PatternSet workarounds_for_debug_build() {
  std::vector<Bug> bugs;
  std::ranges::copy_if(catalogued_bugs(), std::back_inserter(bugs), [](const Bug& bug) {
    const std::string& stage = bug.first().explanation.stage;
    return stage.ends_with("front end") || stage == "debug build";
  });
  return knowledge_in({.gpu = "any"}, std::move(bugs)).to_avoid;
}

}  // namespace warpdiff
