#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "corpus/finding.h"
#include "corpus/reduce/reduce.h"

namespace warpdiff {

// All that triage can ask of a compiler and a GPU.
struct TriageBackend {
  // Builds the specimens, together where it can. With `execute`, also runs them against their right answers.
  std::function<std::vector<Outcome>(std::span<const Specimen>, const std::string& build, bool execute)> test;
  // The same for one, in processes that have done nothing else.
  std::function<Outcome(const Specimen&, const std::string& build, bool execute)> test_afresh;
  std::function<Explanation(const Specimen&, const Failure&)> explain;
  std::function<Fingerprint(const Program&, const std::string& build)> fingerprint;
  std::function<bool()> should_stop;

  // What the build that failed does with this specimen.
  [[nodiscard]] Outcome retest(const Specimen& specimen, const Failure& failure) const {
    return test({&specimen, 1}, failure.build, !fails_to_compile(failure.outcome.verdict)).front();
  }
};

}  // namespace warpdiff
