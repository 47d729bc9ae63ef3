#pragma once

#include <functional>
#include <vector>

#include "corpus/triage/catalog.h"
#include "runner/harness/harness.h"

namespace warpdiff {

struct CheckedForm {
  KnownBug form;  // With the failure as it is here: a crash site moves from one toolkit to the next.
  bool still_fails = false;
};

// Tries forms that were found elsewhere or earlier. Leaves out those that the harness cannot build or run.
// `neighbours_of` gives the kernels that a bug, by id, fails only beside.
std::vector<CheckedForm> check_forms(std::vector<KnownBug> forms, Harness& harness,
                                     const std::function<Neighbours(const std::string&)>& neighbours_of);

}  // namespace warpdiff
