#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/failure.h"
#include "corpus/patterns/pattern.h"
#include "generator/ir/program.h"

namespace warpdiff {

// The other programs of a module, for the rare failure that no program shows alone.
struct Neighbours {
  std::vector<Program> programs;
  size_t position = 0;  // How many of them come before the program in question.

  [[nodiscard]] std::vector<const Program*> around(const Program& program) const;
};

// How to get round a case.
struct Cause {
  std::optional<Pattern> pattern = {};  // None if no remedy cured it.
  Labels excluded = {};                 // Where no remedy can be trusted, programs with all these are left out.

  bool operator==(const Cause&) const = default;
};

// One reduced program that shows a bug. It never changes.
struct Case {
  Program program;  // Still on its many inputs.
  Failure failure;  // As it was first seen, like the rate.
  Cause cause = {};
  Rate rate = {};
  Neighbours neighbours = {};
  std::optional<Program> witness = {};  // The same code on the fewest threads.
  std::string id = {};                  // A hash of its content.
  std::string kernel = {};              // See kernel_hash.
};

using CaseRef = std::shared_ptr<const Case>;

// Gives it its kernel's hash and, unless it has one, its id.
CaseRef seal(Case content);

// Equal for the same code that fails in the same build and phase, whatever its inputs and its toolkit.
std::string kernel_hash(const Program& program, const Neighbours& neighbours, const Failure& failure);

}  // namespace warpdiff
