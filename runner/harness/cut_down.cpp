#include "runner/harness/cut_down.h"

#include <algorithm>

#include "corpus/triage/slice.h"

namespace warpdiff {
namespace {

// A wrong value that shows only in some launches must not be taken for one that needs its neighbours.
constexpr int kLaunchesAlone = 32;

bool fails_beside(const Hit& hit, const Neighbours& neighbours, Harness& harness) {
  const Watch watch = {.execute = !fails_to_compile(hit.failure.outcome.verdict)};
  const Observation seen =
      harness.observe(hit.specimen.program, neighbours, harness.testbed().mode(hit.failure.build), watch);
  return seen.against(hit.specimen.expected) == hit.failure.outcome;
}

}  // namespace

bool cut_down(Hit& hit, const Outputs& expected, Harness& harness) {
  const BuildMode& mode = harness.testbed().mode(hit.failure.build);
  const Observation alone = harness.observe(hit.specimen.program, {}, mode, {.outputs = true});
  if (alone.against(hit.specimen.expected) != hit.failure.outcome) {
    return harness.observe(hit.specimen.program, {}, mode, {.launches_each = kLaunchesAlone})
               .against(hit.specimen.expected) == hit.failure.outcome;
  }
  if (auto slice = specimen_of(slice_to_wrong_outputs(hit.specimen.program, expected, alone.outputs))) {
    Hit sliced = {std::move(*slice), hit.failure, hit.origin};
    sliced.whole = hit.specimen.program;
    if (fails_beside(sliced, {}, harness)) hit = std::move(sliced);
  }
  return true;
}

void keep_needed(Neighbours neighbours, Hit& hit, Harness& harness) {
  if (!fails_beside(hit, neighbours, harness)) return;
  for (size_t chunk = neighbours.programs.size() / 2; chunk > 0; chunk /= 2) {
    for (size_t start = 0; start + chunk <= neighbours.programs.size();) {
      Neighbours fewer = neighbours;
      const auto first = fewer.programs.begin() + static_cast<ptrdiff_t>(start);
      fewer.programs.erase(first, first + static_cast<ptrdiff_t>(chunk));
      if (start < fewer.position) fewer.position -= std::min(chunk, fewer.position - start);
      if (fails_beside(hit, fewer, harness)) {
        neighbours = std::move(fewer);
      } else {
        start += chunk;
      }
    }
  }
  hit.neighbours = std::move(neighbours);
}

}  // namespace warpdiff
