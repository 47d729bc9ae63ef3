#pragma once

#include <functional>

#include "corpus/triage/bench.h"
#include "runner/lab/lab.h"

namespace warpdiff {

// Answers triage's questions with a real compiler and GPU. The lab and the neighbours must outlive it.
Bench bench_on(
    Lab& lab, const Neighbours& neighbours, std::function<bool()> should_stop = [] { return false; });

}  // namespace warpdiff
