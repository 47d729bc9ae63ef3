#include "runner/lab/symptoms.h"

#include "corpus/triage/symptom.h"
#include "runner/lab/load_trace.h"

namespace warpdiff {

std::string symptom_suffix(Lab& lab, const Program& program, const Neighbours& neighbours, const Failure& failure) {
  const BuildMode& mode = mode_named(failure.build);
  std::string symptom;
  if (failure.outcome.verdict == Verdict::kMismatch) {
    const Observation seen = lab.observe(program, neighbours, mode, {.outputs = true});
    if (seen.outcome.verdict == Verdict::kAgree) symptom = symptom_of(program, seen.outputs);
  } else if (failure.outcome.verdict == Verdict::kLoadFailure && lab.rig().executor) {
    symptom = trace_load_failure(lab, program, neighbours, mode);
  }
  return symptom.empty() ? "" : "; " + symptom;
}

}  // namespace warpdiff
