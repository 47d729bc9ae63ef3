#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/record/announcement.h"

namespace warpdiff {

// Of a title, and of a workaround's sentence.
inline constexpr size_t kLongestTitle = 80;

// What went wrong, as a title starts: "ptxas: wrong result".
std::string headline(const std::string& stage, const Outcome& outcome);

// Such as "ptxas: wrong result for min(min(-a, b), c) on int". What says least is left out until it fits.
std::string title_of(const Dossier& finding, std::string_view symptom = {});

// One sentence on how the cured program differs.
std::string workaround_of(const Dossier& finding, const Pattern& pattern);

// Gives a finding that is worded in the old way today's title, workaround and features.
void reword(Announcement& finding, const Program& reduced, const Case& shown);

// Names for its folder, the best first. They come from its signature or its kernel, so that campaigns tend to agree.
std::vector<std::string> ids_for(const Case& shown, const Outcome& outcome);

}  // namespace warpdiff
