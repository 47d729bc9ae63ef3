#include "runner/campaign/batch.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/stopwatch.h"
#include "generator/ir/liveness.h"
#include "generator/ir/walk.h"
#include "runner/harness/cut_down.h"
#include "runner/harness/judge.h"
#include "runner/harness/measure.h"

namespace warpdiff {
namespace {

constexpr double kTracingSeconds = 5;

void count_features(const FeatureSet& features, Counts& counts) {
  for (const FeatureInfo& row : kFeatures) {
    if (features.has(row.feature)) ++counts[std::string(row.name)];
  }
}

void count_program(const Subject& subject, const std::string& strategy, Tally& tally) {
  const auto& [program, features, profile] = subject.generated;
  ++tally.programs[strategy];
  tally.statements[strategy] += count_statements(program);
  tally.live_statements[strategy] += count_live_statements(program);
  count_features(features, tally.generated);
  if (subject.expected) count_features(features, tally.interpreted);
}

// The builds that a program was given to, and what each made of it.
struct Opinions {
  std::vector<const BuildMode*> builds;
  std::vector<Observation> observations;
};

Neighbours neighbours_of(size_t position, const std::vector<Subject>& subjects) {
  Neighbours neighbours;
  const Linkage linkage = linkage_of(subjects[position].generated.program);
  for (size_t other = 0; other < subjects.size(); ++other) {
    const Program& program = subjects[other].generated.program;
    if (other == position) {
      neighbours.position = neighbours.programs.size();
    } else if (linkage_of(program) == linkage) {
      neighbours.programs.push_back(program);
    }
  }
  return neighbours;
}

// The build that batches skip is made only for a program that the others get wrong.
Failure judge_in_all_builds(const Program& program, const Interpretation& reference, Opinions opinions,
                            Harness& harness) {
  auto& [builds, observations] = opinions;
  const Testbed& testbed = harness.testbed();
  Failure failure = judge(reference, builds, observations).failure;
  // The few builds that it was given to may all refuse it for a bug that they share.
  const bool is_in_doubt = failure.outcome.verdict == Verdict::kInvalid || testbed.checks_by_reference;
  if (is_pass(failure.outcome.verdict) || !is_in_doubt || builds.front() == testbed.builds.front()) return failure;
  builds.insert(builds.begin(), testbed.builds.front());
  observations.insert(observations.begin(), harness.observe(program, {}, *builds.front()));
  return judge(reference, builds, observations).failure;
}

Verdict settle(size_t position, const std::vector<Subject>& subjects, Opinions opinions, Harness& harness,
               BatchResult& result) {
  std::vector<Observation>& observations = opinions.observations;
  const Subject& subject = subjects[position];
  std::optional<Neighbours> module;
  for (Observation& observation : observations) {
    if (!observation.module_failure) continue;
    observation.outcome = observation.module_failure->outcome;
    module = std::move(observation.module_failure->neighbours);
  }
  const Verdict first = observations.front().outcome.verdict;
  const bool lacks_second_opinion = observations.size() == 1 || harness.testbed().checks_by_reference;
  const bool is_in_doubt =
      subject.expected ? observations.front().digest != *subject.expected : subject.is_sampled || lacks_second_opinion;
  if (are_unanimous(observations) && (first != Verdict::kAgree || !is_in_doubt)) return first;

  const Stopwatch interpreting;
  const Interpretation reference = interpret(subject.generated.program);
  result.tally.phase_microseconds["interpreter"] += interpreting.microseconds();
  if (!subject.expected) count_features(subject.generated.features, result.tally.interpreted);
  const Failure failure = judge_in_all_builds(subject.generated.program, reference, std::move(opinions), harness);
  const Verdict verdict = failure.outcome.verdict;
  if (verdict == Verdict::kInvalid) result.invalid.push_back(subject);
  if (!is_bug(verdict)) return verdict;

  Hit hit = {{subject.generated.program, digest_of(reference.outputs)}, failure, subject.origin};
  if (verdict == Verdict::kMismatch && !cut_down(hit, reference.outputs, harness))
    module = neighbours_of(position, subjects);
  if (module) keep_needed(std::move(*module), hit, harness);
  result.hits.push_back(std::move(hit));
  return verdict;
}

}  // namespace

BatchResult test_batch(const std::vector<Subject>& subjects, const std::string& strategy, Harness& harness,
                       const std::vector<Exclusion>& exclusions, const std::vector<const BuildMode*>& builds,
                       const ShouldStop& should_stop) {
  BatchResult result;
  Tally& tally = result.tally;
  std::vector<Opinions> by_program(subjects.size());
  result.readings.resize(subjects.size());
  LaunchCache launches;
  for (const BuildMode* mode : builds.empty() ? harness.testbed().bulk_builds() : builds) {
    ModuleMembers given;
    for (size_t position = 0; position < subjects.size(); ++position) {
      const Program& program = subjects[position].generated.program;
      if (is_excluded(program, exclusions, mode->name)) {
        ++tally.health[fmt::format("programs kept from build {} for a known bug", mode->name)];
        continue;
      }
      given.programs.push_back(&program);
      given.indices.push_back(position);
    }
    const Watch watch = {.in_bulk = true,
                         .tally = &tally,
                         .ptx_instructions = &tally.ptx_instructions[strategy],
                         .features = mode == &measured_build(harness.testbed()),
                         .launches = &launches,
                         .should_stop = should_stop,
                         .tracing_seconds = kTracingSeconds};
    auto position = given.indices.begin();
    for (Observation& observation : harness.observe(given.programs, *mode, watch)) {
      const size_t index = *position++;
      if (observation.refusal == Refusal::kSkipped) {
        ++tally
              .health[fmt::format("programs that build {} cannot take: {}", mode->name, observation.outcome.signature)];
        continue;
      }
      if (watch.features) result.readings[index].features = guiding_among(std::move(observation.features));
      by_program[index].builds.push_back(mode);
      by_program[index].observations.push_back(std::move(observation));
    }
  }
  for (size_t position = 0; position < subjects.size(); ++position) {
    if (by_program[position].builds.empty()) continue;
    count_program(subjects[position], strategy, tally);
    const Verdict verdict = settle(position, subjects, std::move(by_program[position]), harness, result);
    result.readings[position].verdict = verdict;
    ++tally.verdicts[std::string(name_of(verdict))];
  }
  tally.hits[strategy] = result.hits.size();
  return result;
}

}  // namespace warpdiff
