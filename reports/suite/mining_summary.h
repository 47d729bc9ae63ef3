#pragma once

#include <string>

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"

namespace warpdiff {

// What one mining did with one toolkit.
struct ListSummary {
  Setting setting;
  std::filesystem::path list;
  size_t tried = 0;
  std::map<std::string, std::string> not_tried = {};  // Why, by test.
  ListEntries added = {};
  Names needing_spares = {};  // Tests that were not seen to fail here without them.
};

struct MiningSummary {
  std::string suite;
  size_t bug_tests = 0;
  size_t passing_tests = 0;
  size_t new_bug_tests = 0;
  size_t new_passing_tests = 0;
  MinedCoverage coverage;
  double seconds = 0;
  std::vector<ListSummary> lists = {};
};

// Counts the mined tests that are still there. The first `earlier` of them are not new.
MiningSummary summarise_mining(const SuiteFolder& suite, size_t earlier, const MinedCoverage& coverage, double seconds);

// What could not be tried, why, and what to do about it.
std::string not_tried_text(const ListSummary& summary);

std::string mining_text(const MiningSummary& summary);
std::string mining_json(const MiningSummary& summary);

}  // namespace warpdiff
