#pragma once

#include <string>
#include <vector>

#include "corpus/triage/hit.h"
#include "corpus/triage/knowledge.h"
#include "generator/gen/generate.h"
#include "runner/harness/harness.h"

namespace warpdiff {

struct Subject {
  Generated generated;
  std::string origin;
  bool is_sampled = false;  // Checked against the interpreter even if the builds agree: they can be wrong alike.
  std::optional<Digest> expected = {};  // If it has been interpreted already, which makes that check free.
};

// What became of one subject.
struct Reading {
  Verdict verdict = Verdict::kInvalid;  // Also for one that no build was given.
  CompilerFeatures features;
};

struct BatchResult {
  Tally tally;
  std::vector<Hit> hits;
  std::vector<Subject> invalid;
  std::vector<Reading> readings;  // In order.
};

// Builds the programs as one module in each of the `builds`, or else of the testbed's bulk builds, runs them and judges
// the results. A program that only one build takes is checked against the interpreter. OutOfTime if it should stop
// while a module's failure is being traced.
BatchResult test_batch(const std::vector<Subject>& subjects, const std::string& strategy, Harness& harness,
                       const std::vector<Exclusion>& exclusions = {}, const std::vector<const BuildMode*>& builds = {},
                       const ShouldStop& should_stop = {});

}  // namespace warpdiff
