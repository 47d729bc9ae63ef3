#include "runner/harness/symptoms.h"

#include "corpus/triage/symptom.h"
#include "runner/harness/load_trace.h"

namespace warpdiff {

std::string symptom_seen(Harness& harness, const Program& program, const Neighbours& neighbours,
                         const Failure& failure) {
  const BuildMode& mode = harness.testbed().mode(failure.build);
  if (failure.outcome.verdict == Verdict::kLoadFailure && harness.testbed().executor)
    return trace_load_failure(harness, program, neighbours, mode);
  if (failure.outcome.verdict != Verdict::kMismatch) return "";
  const Observation seen = harness.observe(program, neighbours, mode, {.outputs = true});
  return seen.outcome.verdict == Verdict::kAgree ? symptom_of(program, seen.outputs) : "";
}

}  // namespace warpdiff
