#pragma once

#include <span>

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"
#include "corpus/store/corpus_folder.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

// Adds tests for the corpus's compiler features that the suite has never had, built as the testbeds measure features.
MinedCoverage add_passing_tests(std::vector<Segment> corpus, const MiningOrder& order,
                                std::span<const Testbed> testbeds, int jobs, SuiteFolder& suite, const Warn& warn);

}  // namespace warpdiff
