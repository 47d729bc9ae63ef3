#pragma once

#include <filesystem>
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

  // These are not stored.
  std::filesystem::path folder = {};  // Where it was read.
  bool is_foreign = false;            // It is another campaign's.
  std::string hunted_in = {};         // The build of the hit that led to it.
};

// An announcement with the programs that its folder is written from.
struct Dossier : Announcement {
  Program original = {};
  Program reduced = {};  // On the fewest threads.
  Neighbours neighbours = {};

  [[nodiscard]] bool is_ambiguous() const { return rests_on_ambiguity(reduced, failure); }
};

}  // namespace warpdiff
