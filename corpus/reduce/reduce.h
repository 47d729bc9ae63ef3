#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "generator/ir/program.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// A valid, defined program with the digest of its right answer.
struct Specimen {
  Program program;
  Digest expected = 0;
};

// Nothing if the program is invalid, undefined or too slow: such a program proves nothing.
std::optional<Specimen> specimen_of(Program program);

// For each specimen, whether it shows the failure. Asked in batches because they share one compile.
using StillFails = std::function<std::vector<bool>(std::span<const Specimen>)>;

struct ReductionLimits {
  size_t largest_batch = 24;  // 1 where failing is dear or spoils its batch, as a crash or a hang does.
  std::function<bool()> should_stop = [] { return false; };  // The best so far is then the result.
  bool tells_bugs_apart = false;  // The question does, so that passes which could slip to another bug are safe.
};

// The smallest code found that still fails. It keeps the many inputs, so that it can be experimented on.
Program reduce_code(Program failing, const StillFails& still_fails, const ReductionLimits& limits = {});

// The fewest threads found that still fail, with their inputs written out where they are few.
Program reduce_launch(Program failing, const StillFails& still_fails, const ReductionLimits& limits = {});

}  // namespace warpdiff
