#include "runner/harness/symptoms.h"

#include "corpus/triage/symptom.h"
#include "runner/harness/load_trace.h"

namespace warpdiff {

std::string symptom_suffix(Harness& harness, const Program& program, const Neighbours& neighbours,
                           const Failure& failure) {
  const BuildMode& mode = harness.testbed().mode(failure.build);
  std::string symptom;
  if (failure.outcome.verdict == Verdict::kMismatch) {
    const Observation seen = harness.observe(program, neighbours, mode, {.outputs = true});
    if (seen.outcome.verdict == Verdict::kAgree) symptom = symptom_of(program, seen.outputs);
  } else if (failure.outcome.verdict == Verdict::kLoadFailure && harness.testbed().executor) {
    symptom = trace_load_failure(harness, program, neighbours, mode);
  }
  return symptom.empty() ? "" : "; " + symptom;
}

}  // namespace warpdiff
