#pragma once

#include <filesystem>
#include <string>

#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// Keeps what the file held under a hidden name beside it, and says what it did.
void replace_damaged(const std::filesystem::path& file, const std::string& text, const Warn& warn);

// Writes the findings' damaged records and programs again from the other copies in the campaign. It compiles nothing,
// so a bug comes back even where it does not show.
void heal_findings(const CampaignFolder& campaign);

}  // namespace warpdiff
