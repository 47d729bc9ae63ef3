#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/case.h"
#include "corpus/record/sighting.h"
#include "corpus/reduce/reduce.h"

namespace warpdiff {

// What a build made of a program. Both lists are sorted, and leave out what only makes constants or moves data.
struct CompiledCode {
  Instructions ptx;
  Instructions sass;
};

enum class Processes : uint8_t { kAny, kFresh };
enum class Builds : uint8_t { kForStage, kAll };

// All that triage can ask of a compiler and a GPU. `sought` gives the build, and says whether to run as well as
// compile.
struct TriageBackend {
  Setting setting;
  std::function<bool(const Program&, const Failure& sought)> can_try;
  // Builds the specimens, together where it can. Each gives its first failure in so many launches or fresh compiles.
  std::function<std::vector<Outcome>(std::span<const Specimen>, const Failure& sought, int tries)> test;
  // The outcome of each try. There is none after a fault or a hang.
  std::function<std::vector<Outcome>(const Specimen&, const Failure& sought, int tries, Processes)> repeat;
  std::function<Explanation(const Specimen&, const Failure&, int tries, Builds)> explain;
  std::function<CompiledCode(const Program&, const std::string& build)> inspect;  // Empty if it does not compile.
  std::function<bool()> should_stop;

  [[nodiscard]] Outcome retest(const Specimen& specimen, const Failure& sought, int tries = 1) const {
    return test({&specimen, 1}, sought, tries).front();
  }
};

// One that builds every program among those neighbours, which must outlive it.
using Backends = std::function<TriageBackend(const Neighbours&)>;

}  // namespace warpdiff
