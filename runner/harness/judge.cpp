#include "runner/harness/judge.h"

#include <algorithm>

namespace warpdiff {
namespace {

Ruling invalid(std::string problem) { return {{{Verdict::kInvalid}}, std::move(problem)}; }

}  // namespace

bool are_unanimous(std::span<const Observation> observations) {
  return std::ranges::all_of(observations, [&](const Observation& one) {
    return is_pass(one.outcome.verdict) && one.digest == observations.front().digest;
  });
}

Ruling judge(const Interpretation& reference, std::span<const BuildMode* const> builds,
             std::span<const Observation> observations) {
  if (!reference.defined()) return invalid("it has no one right answer: " + reference.problem);
  if (std::ranges::all_of(observations, &Observation::is_rejected)) {
    return invalid("every build refuses it: " + observations.front().log);
  }
  const Digest expected = digest_of(reference.outputs);
  Ruling ruling = {{observations.front().outcome}};
  for (size_t index = 0; index < builds.size(); ++index) {
    const Outcome outcome = observations[index].against(expected);
    if (outcome.verdict == Verdict::kInvalid) return invalid("the driver refuses its launch: " + outcome.signature);
    if (is_bug(outcome.verdict)) ruling.failure = {outcome, std::string(builds[index]->name)};
  }
  return ruling;
}

}  // namespace warpdiff
