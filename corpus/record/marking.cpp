#include "corpus/record/marking.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/record/bug.h"
#include "generator/input_error.h"

namespace warpdiff {
namespace {

struct NamedFinding {
  const Bug& bug;
  const Announcement& finding;
};

NamedFinding finding_named(const std::string& id, const std::vector<Bug>& bugs) {
  for (const Bug& bug : bugs) {
    const auto found = std::ranges::find(bug.announcements(), id, &Announcement::id);
    if (found == bug.announcements().end()) continue;
    if (!bug.cases().contains(found->case_id)) throw InputError(id + " cannot be marked, as its programs are lost");
    return {bug, *found};
  }
  throw InputError(fmt::format("this campaign has no finding \"{}\"; `warpdiff report` lists the ids", id));
}

// Clocks differ, and the latest word holds.
int64_t later_than_all(const Ledger& record) {
  int64_t time = microseconds_now();
  if (!record.marks().empty()) time = std::max(time, record.marks().back().time + 1);
  return time;
}

}  // namespace

Ledger news_of(const Marking& marking, const Ledger& record) {
  const std::vector<Bug> bugs = bugs_in(record);
  const auto [bug, finding] = finding_named(marking.id, bugs);
  const Mark mark = {finding.case_id, marking.kind, marking.note, later_than_all(record)};
  const bool is_same = mark.kind == Mark::Kind::kDuplicate;
  if (mark.is_status() && !marking.other_id.empty()) throw InputError("--of goes only with duplicate and separate");
  if (is_same && marking.other_id.empty()) throw InputError("duplicate needs --of ID, to say of which finding");
  if (marking.other_id == marking.id) throw InputError("--of names the same finding");
  Ledger news;
  news.add(mark);
  if (mark.is_status()) return news;

  const auto link = [&](const std::string& one, const std::string& other) {
    news.add(Link{one, other, Link::Ground::kUser, fmt::format("marked {}", name_of(mark.kind)), is_same, mark.time});
  };
  const NamedFinding other = finding_named(marking.other_id.empty() ? marking.id : marking.other_id, bugs);
  if (is_same) {
    link(finding.case_id, other.finding.case_id);
    // Any earlier word that keeps the two apart would win.
    for (const auto& [pair, earlier] : bug.links()) {
      if (!earlier.is_same && other.bug.links().contains(pair) && &other.bug != &bug) link(earlier.one, earlier.other);
    }
    return news;
  }
  for (const Announcement& alias : other.bug.announcements()) {
    if (alias.case_id != finding.case_id) link(finding.case_id, alias.case_id);
  }
  if (news.links().empty()) throw InputError(marking.id + " is listed with no other finding; name one with --of ID");
  return news;
}

}  // namespace warpdiff
