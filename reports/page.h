#pragma once

#include <string>

#include "reports/summary.h"

namespace warpdiff {

// One HTML file that needs nothing else: the assets, and the summary with each finding's evidence as data for them.
// A finding whose evidence is damaged is named through `warn`, and shown without it.
std::string summary_page(const Summary& summary, const Warn& warn);

// The one that a campaign keeps in its folder.
inline constexpr const char* kPageFile = "report.html";
void write_own_page(const CampaignFolder& campaign);

}  // namespace warpdiff
