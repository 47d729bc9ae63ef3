#pragma once

#include "corpus/mine/cover.h"
#include "corpus/mine/distil.h"

namespace warpdiff {

struct PassingTest {
  Assayed assayed;
  CompilerFeatures duty;  // What no earlier test has.
};

// For each pick, what `distil` made of its program. May work in parallel.
using DistilAll = std::function<std::vector<std::optional<Assayed>>(std::span<const Pick>)>;

// At most `most` tests for the wanted features, the richest first, from programs that are said to have `features`.
// What a program fails to deliver is sought in others. Only what the tests themselves were seen to have counts.
std::vector<PassingTest> select_passing_tests(std::vector<CompilerFeatures> features, const CompilerFeatures& wanted,
                                              size_t most, const DistilAll& distil_all);

}  // namespace warpdiff
