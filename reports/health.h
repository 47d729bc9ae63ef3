#pragma once

#include <string>

#include "reports/summary.h"

namespace warpdiff {

struct Health {
  std::string verdict;  // One line.
  Counts trouble;
  Counts routine;  // What any campaign that meets compiler bugs has.
};

Health health_of(const HostSummary& site);

}  // namespace warpdiff
