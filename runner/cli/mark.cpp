#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "corpus/record/marking.h"
#include "corpus/store/journal.h"
#include "corpus/store/stored_record.h"
#include "reports/fresh_findings.h"
#include "reports/page.h"
#include "reports/shell.h"
#include "runner/cli/setup.h"

namespace warpdiff {
namespace {

// The journal takes an entry only from one who has read all before it, so the marking is judged on the latest record.
Ledger add_to_record(const Marking& marking, const CampaignFolder& folder) {
  Journal journal(folder);
  for (Ledger journalled;;) {
    for (const JournalEntry& entry : journal.catch_up()) journalled.add(entry.news);
    Ledger record = journalled;
    add_filed(folder, folder.runs(), record);
    const Ledger news = news_of(marking, record);
    // Bad input must leave a campaign of an older format as it is.
    CampaignFolder::open_or_create(folder.root(), warn);
    if (!journal.add({"mark", news})) continue;
    record.add(news);
    return record;
  }
}

}  // namespace

ExitStatus mark_command(const Flags& flags) {
  const CampaignFolder folder = CampaignFolder::open(flags.folder, warn);
  const std::vector<Bug> bugs = bugs_in(add_to_record(flags.marking, folder));
  for (const Bug& bug : bugs) {
    if (bug.marks().empty() &&
        std::ranges::none_of(bug.links(), [](const auto& link) { return link.second.ground == Link::Ground::kUser; }))
      continue;
    for (const Announcement& finding : bug.announcements()) refresh_finding(folder, finding, bug, bug);
  }
  write_own_page(folder);

  const std::string& id = flags.marking.id;
  const Bug& bug = *std::ranges::find_if(bugs, [&](const Bug& one) { return one.has_id(id); });
  const Mark status = bug.status();
  if (flags.json) {
    std::cout << json_line(
        {{"id", id}, {"listed_as", bug.first().id}, {"status", name_of(status.kind)}, {"note", status.note}});
  } else {
    std::cout << on_one_line(fmt::format("{} is {}{}", id,
                                         bug.first().id == id ? "" : "listed under " + bug.first().id + ", which is ",
                                         name_of(status.kind)))
              << '\n';
  }
  return kNoFinding;
}

}  // namespace warpdiff
