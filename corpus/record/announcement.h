#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "corpus/record/case.h"
#include "corpus/record/sighting.h"
#include "generator/interp/interpret.h"

namespace warpdiff {

// CUDA's manuals do not clearly promise what the program relies on.
inline bool rests_on_ambiguity(const Program& program, const Failure& failure) {
  return program.returns_before_barriers || (failure.needs_running() && !interpret(program).ambiguities.empty());
}

// An id that was given out, with what its finding.json says. It is for people, and never decides what is one bug.
struct Announcement {
  std::string id;
  std::string title;
  Failure failure;
  Explanation explanation = {};
  Setting setting = {};
  std::string origin = {};  // Such as "seed 12".
  double first_seen_seconds = 0;
  double reduction_seconds = 0;
  std::string case_id = {};
  Rate rate = {};
  std::string workaround = {};  // Empty if none was found.
  std::string known_as = {};    // The catalogue's id for it when it was announced, or empty.
  std::string shown_by = {};    // The reproducer that was seen to show the bug, or empty.
  std::vector<std::string> features = {};
  size_t position = 0;  // Among its neighbours.

  bool is_ambiguous = false;     // See rests_on_ambiguity.
  std::string hunted_in = {};    // The build of the hit that led to it.
  bool has_old_wording = false;  // Its files are from before titles spoke C++. See `reword`.

  // These are not stored.
  std::filesystem::path folder = {};  // Where it was read.
  bool is_foreign = false;            // It is another campaign's.
};

// An announcement with the programs that its folder is written from.
struct Dossier : Announcement {
  Program original = {};
  Program reduced = {};  // On the fewest threads.
  Neighbours neighbours = {};
  std::optional<Program> cured = {};  // `reduced` with its workaround, if that was seen to cure it.
};

}  // namespace warpdiff
