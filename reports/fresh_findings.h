#pragma once

#include "corpus/record/bug.h"
#include "corpus/store/campaign_folder.h"

namespace warpdiff {

// Writes what is known of the bug now into the record.json and report.md of one of its findings. `stored` is the part
// of the bug that is the campaign's own.
void refresh_finding(const CampaignFolder& campaign, const Announcement& finding, const Bug& bug, const Ledger& stored);

}  // namespace warpdiff
