#pragma once

#include <vector>

#include "corpus/record/ledger.h"

namespace warpdiff {

// The links that the sightings in `news` make with those in `known`: the same signature, the same code, the same wrong
// instruction or the same cure. It needs no compiler, and each link starts at a case of `news`.
std::vector<Link> links_between(const Ledger& news, const Ledger& known);

}  // namespace warpdiff
