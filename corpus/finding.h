#pragma once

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

struct BuildVerdict {
  std::string build;
  std::string flags;
  Verdict verdict = Verdict::kAgree;
};

struct Explanation {
  std::string stage;  // The part of the compiler at fault.
  std::vector<BuildVerdict> builds;
};

// What experiments on a reduced program showed.
struct Cause {
  std::optional<Pattern> pattern = {};  // None if no remedy cured it.
  std::string construct = {};           // A rare one, if the bug is in that and not in any arithmetic.
  Labels shunned = {};                  // Where no remedy can be trusted, programs with all these are not generated.
  bool operator==(const Cause&) const = default;
};

// What a build made of a program, apart from moving its inputs and outputs.
struct Fingerprint {
  Labels instructions;  // PTX, without signs or what only makes constants.
  std::string code;     // A hash of the machine code.
};

// One reduced form of a bug, still on its many inputs.
struct Example {
  Program program;
  Cause cause = {};
  Fingerprint fingerprint = {};
  Labels culprit_instructions = {};  // Of the value alone, if one goes wrong under any consumer.
  Labels passing = {};               // The builds that get it right.
  std::string grouped_because = {};  // Empty for a bug's first example.
};

// Where a finding was made.
struct Setting {
  std::string toolkit;
  int arch = 0;
  std::string gpu;  // Empty, like the driver, if nothing was executed.
  std::string driver;
};

// One distinct bug.
struct Finding {
  std::string id;
  std::string title;
  Failure failure;
  Explanation explanation;
  Setting setting;
  std::string origin;  // Such as "seed 12".
  double first_seen_seconds = 0;
  double reduction_seconds = 0;
  Program original;
  Program reduced;  // The first example, on the fewest threads.
  Neighbours neighbours;
  std::vector<Example> examples;

  // CUDA's manuals do not clearly promise what the program relies on.
  [[nodiscard]] bool is_ambiguous() const { return reduced.returns_before_barriers; }
};

}  // namespace warpdiff
