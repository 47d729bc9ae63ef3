#pragma once

#include <string>

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"

namespace warpdiff {

struct MiningSummary {
  std::string suite;
  size_t bug_tests = 0;
  size_t passing_tests = 0;
  size_t new_bug_tests = 0;
  size_t new_passing_tests = 0;
  MinedCoverage coverage;
  double seconds = 0;
};

// Counts the mined tests that are still there. The first `earlier` of them are not new.
MiningSummary summarise_mining(const SuiteFolder& suite, size_t earlier, const MinedCoverage& coverage, double seconds);

std::string mining_text(const MiningSummary& summary);
std::string mining_json(const MiningSummary& summary);

}  // namespace warpdiff
