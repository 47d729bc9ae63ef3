#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "corpus/record/announcement.h"
#include "corpus/record/case.h"
#include "corpus/record/link.h"
#include "corpus/record/mark.h"
#include "corpus/record/sighting.h"

namespace warpdiff {

// Facts that are only ever added, in any order and any number of times. A sighting, link or mark may name a case that
// the ledger lacks.
class Ledger {
 public:
  void add(const CaseRef& added);
  void add(const Sighting& sighting);
  void add(const Link& link);
  void add(const Mark& mark);
  // Of two that turn out to be one bug's, the one that was added first names it.
  void add(const Announcement& announcement);
  void add(const Ledger& more);

  [[nodiscard]] const std::map<std::string, CaseRef>& cases() const { return cases_; }
  // By case, oldest first.
  [[nodiscard]] const std::map<std::string, std::vector<Sighting>>& sightings() const { return sightings_; }
  [[nodiscard]] std::span<const Sighting> sightings_of(const std::string& case_id) const;
  // The one that holds for each pair of cases.
  [[nodiscard]] const std::map<std::pair<std::string, std::string>, Link>& links() const { return links_; }
  // Oldest first.
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }
  [[nodiscard]] const std::vector<Announcement>& announcements() const { return announcements_; }

  [[nodiscard]] bool is_empty() const {
    return cases_.empty() && sightings_.empty() && links_.empty() && marks_.empty();
  }
  // With its announcements marked as another campaign's.
  [[nodiscard]] Ledger as_foreign() const;
  // Without these cases and their sightings and marks, and without the links that start at them.
  [[nodiscard]] Ledger without(const Labels& case_ids) const;

 private:
  std::map<std::string, CaseRef> cases_;
  std::map<std::string, std::vector<Sighting>> sightings_;
  std::map<std::pair<std::string, std::string>, Link> links_;
  std::vector<Mark> marks_;
  std::vector<Announcement> announcements_;
};

}  // namespace warpdiff
