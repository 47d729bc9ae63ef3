#pragma once

#include "corpus/triage/backend.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Answers triage's questions with a real compiler and GPU. The harness and the neighbours must outlive it.
TriageBackend backend_on(
    Harness& harness, const Neighbours& neighbours, ShouldStop should_stop = [] { return false; });
Backends backends_on(
    Harness& harness, ShouldStop should_stop = [] { return false; });

}  // namespace warpdiff
