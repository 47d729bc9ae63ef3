#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/record/ledger.h"
#include "corpus/store/campaign_folder.h"

namespace warpdiff {

struct JournalEntry {
  std::string run;
  Ledger news;                          // Without announcements.
  std::optional<Dossier> dossier = {};  // Of a new bug, so that any run can write its folder.
};

// What a campaign's runs have added to its record, numbered. A run can add an entry only if it has read all before it,
// so two cannot both take one bug for new. Not thread-safe.
class Journal {
 public:
  explicit Journal(const CampaignFolder& folder) : folder_(folder) {}

  // Those that it has not yet read or added.
  std::vector<JournalEntry> catch_up();
  // False if it has to catch up first.
  bool add(const JournalEntry& entry);

 private:
  [[nodiscard]] std::filesystem::path place_of(uint64_t number) const;

  const CampaignFolder& folder_;
  uint64_t next_ = 1;
  uint64_t last_taken_ = 0;
};

}  // namespace warpdiff
