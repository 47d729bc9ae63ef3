#include "runner/harness/run_on_cards.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/interp/interpret.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

using Observations = std::vector<Observation>;
using Job = std::function<Observations(Executor&)>;

// A card is blamed only once another has done the job, or a job that none can do would retire them all.
Observations run_on_first_that_works(Testbed& testbed, const Job& job, bool in_bulk) {
  std::vector<std::pair<Gpu, std::string>> failures;
  for (;;) {
    try {
      Observations observations = job(in_bulk ? *testbed.bulk_executor : *testbed.executor);
      for (const auto& [gpu, why] : failures) testbed.cards->note_loss(gpu, why);
      return observations;
    } catch (const MachineError& error) {
      if (!testbed.cards) throw GpuLost(error.what());
      failures.emplace_back(testbed.gpu.value(), error.what());
      Card next = testbed.cards->after(failures.back().first);
      if (std::ranges::any_of(failures, [&](const auto& failure) { return failure.first.index == next.gpu.index; })) {
        throw GpuLost(error.what());
      }
      testbed.move_to(std::move(next));
    }
  }
}

struct Opinion {
  Gpu gpu;
  Observations observations;
};

std::optional<Opinion> second_opinion(Cards& cards, const Gpu& first, const Job& job) {
  for (std::set<int> asked = {first.index};;) {
    const Card card = cards.after(first);
    if (!asked.insert(card.gpu.index).second) return std::nullopt;
    try {
      return Opinion{card.gpu, job(*card.executor)};
    } catch (const MachineError& error) {
      cards.note_loss(card.gpu, error.what());
    }
  }
}

void arbitrate(const Program& program, Observation& kept, Gpu kept_on, Observation other, Gpu other_on) {
  if (kept.outcome == other.outcome && kept.digest == other.digest && kept.relaunches.empty()) return;
  const Interpretation reference = interpret(program);
  if (!reference.defined()) return;
  const Digest expected = digest_of(reference.outputs);
  if (is_pass(other.against(expected).verdict)) {
    std::swap(kept, other);
    std::swap(kept_on, other_on);
  }
  if (!is_pass(kept.against(expected).verdict)) return;
  kept.dissent = fmt::format("{} gave a {} where {} was right", other_on.label(),
                             name_of(other.against(expected).verdict), kept_on.label());
}

Verdict last_verdict(const Observation& seen) {
  return (seen.relaunches.empty() ? seen : seen.relaunches.back()).outcome.verdict;
}

bool has_poisoned(const Observation& seen) {
  const Verdict last = last_verdict(seen);
  return last == Verdict::kFault || last == Verdict::kHang;
}

// The module is loaded anew each time, so that its __device__ variables start from zero.
Observations launch_each(Executor& executor, const Bytes& cubin, std::span<const Launch> launches, const Watch& watch) {
  Observations observations;
  for (RunResult& result : executor.run(cubin, launches, {.want_outputs = watch.outputs})) {
    observations.push_back(observation_of(std::move(result)));
  }
  const auto has_run = [](const Observation& seen) { return last_verdict(seen) == Verdict::kAgree; };
  for (int round = 1; round < watch.launches_each && std::ranges::any_of(observations, has_run); ++round) {
    std::vector<Launch> again;
    for (size_t index = 0; index < launches.size(); ++index) {
      if (has_run(observations[index])) again.push_back(launches[index]);
    }
    std::vector<RunResult> results = executor.run(cubin, again, {.want_outputs = watch.outputs});
    auto result = results.begin();
    for (Observation& seen : observations) {
      if (has_run(seen)) seen.relaunches.push_back(observation_of(std::move(*result++)));
    }
  }
  return observations;
}

}  // namespace

Observations run_on_cards(Testbed& testbed, const Bytes& cubin, std::span<const Program* const> programs,
                          std::span<const Launch> launches, const Watch& watch) {
  const Job job = [&](Executor& executor) { return launch_each(executor, cubin, launches, watch); };
  Observations observations = run_on_first_that_works(testbed, job, watch.in_bulk);
  if (watch.in_bulk || !testbed.cards || !testbed.gpu) return observations;
  if (std::ranges::any_of(observations, has_poisoned)) testbed.executor = testbed.quarantine;
  if (std::optional<Opinion> second = second_opinion(*testbed.cards, *testbed.gpu, job)) {
    for (size_t index = 0; index < programs.size(); ++index) {
      arbitrate(*programs[index], observations[index], *testbed.gpu, std::move(second->observations[index]),
                second->gpu);
    }
  }
  return observations;
}

}  // namespace warpdiff
