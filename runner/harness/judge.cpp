#include "runner/harness/judge.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {
namespace {

Ruling invalid(std::string problem) { return {{{Verdict::kInvalid}}, std::move(problem)}; }

int gravity_of(const Testimony& testimony) {
  if (!is_bug(testimony.outcome.verdict)) return 0;
  return testimony.refusal == Refusal::kNone ? 2 : 1;
}

}  // namespace

Ruling judge(std::span<const Testimony> testimonies) {
  const auto rejecting = std::ranges::find(testimonies, Refusal::kRejected, &Testimony::refusal);
  if (rejecting != testimonies.end() && std::ranges::count(testimonies, Refusal::kNone, &Testimony::refusal) == 0) {
    return invalid(fmt::format("every build refuses it: {}", rejecting->log));
  }
  for (const auto& [build, outcome, refusal, log] : testimonies) {
    if (outcome.verdict == Verdict::kInvalid && refusal == Refusal::kNone) {
      return invalid("the driver refuses its launch: " + outcome.signature);
    }
  }
  const Testimony& gravest = *std::ranges::max_element(testimonies.rbegin(), testimonies.rend(), {}, gravity_of);
  if (gravity_of(gravest) > 0) {
    return {.failure = {gravest.outcome, gravest.build->name},
            .blamed = static_cast<size_t>(&gravest - testimonies.data())};
  }
  const auto skipping = std::ranges::find(testimonies, Refusal::kSkipped, &Testimony::refusal);
  if (skipping == testimonies.end()) return {{testimonies.front().outcome}};
  return invalid(fmt::format("the build {} cannot take it: {}", skipping->build->name,
                             skipping->log.empty() ? skipping->outcome.signature : skipping->log));
}

Ruling judge(const Interpretation& reference, std::span<const BuildMode* const> builds,
             std::span<const Observation> observations) {
  if (reference.status == Interpretation::Status::kOutOfFuel) {
    return invalid("it is past a limit of the reference interpreter: " + reference.problem);
  }
  if (!reference.defined()) return invalid("it has no one right answer: " + reference.problem);
  const Digest expected = digest_of(reference.outputs);
  std::vector<Testimony> testimonies;
  for (const Observation& seen : observations) {
    testimonies.push_back({builds[testimonies.size()], seen.against(expected), seen.refusal, seen.log});
  }
  return judge(testimonies);
}

bool are_unanimous(std::span<const Observation> observations) {
  return std::ranges::all_of(observations, [&](const Observation& one) {
    return is_pass(one.outcome.verdict) && one.digest == observations.front().digest;
  });
}

}  // namespace warpdiff
