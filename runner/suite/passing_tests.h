#pragma once

#include <span>

#include "corpus/mine/order.h"
#include "corpus/mine/suite_folder.h"
#include "corpus/store/corpus_folder.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

// Gives a corpus part by part, and then nothing.
using NextSegment = std::function<std::optional<Segment>()>;

// Adds tests for the corpus's compiler features that the suite has never had, built as the testbeds measure features.
MinedCoverage add_passing_tests(const NextSegment& next_segment, const MiningOrder& order,
                                std::span<const Testbed> testbeds, int jobs, SuiteFolder& suite, const Warn& warn);

}  // namespace warpdiff
