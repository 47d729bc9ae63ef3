#pragma once

#include <string>
#include <vector>

#include "corpus/triage/tracker.h"

namespace warpdiff {

// Says once what a run has learnt of the bugs that were announced before: which are fixed, and which are one.
class Bulletin {
 public:
  Bulletin(const Tracker& tracker, Setting setting);

  // How bugs stand is told only when all their cases have been tried.
  std::vector<std::string> news(const Knowledge& knowledge, bool are_all_tried);

 private:
  void add_joins(const Knowledge& knowledge, std::vector<std::string>& lines);

  const Tracker& tracker_;
  Setting setting_;
  Labels told_aliases_;
  Labels told_standings_;
};

}  // namespace warpdiff
