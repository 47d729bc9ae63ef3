#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "corpus/patterns/avoid.h"
#include "corpus/record/bug.h"

namespace warpdiff {

// Programs that have all these labels are kept from one build.
struct Exclusion {
  Labels labels;
  std::string build = {};  // Empty for all.
};

// A build that takes another path through the compiler than O3's. Its cases say nothing of what other builds get wrong.
struct HuntedBuild {
  std::string name;
  bool shares_optimiser;         // With O3. If not, it has only O3's bugs in ptxas and the front end.
  bool skips_optimiser = false;  // As -G does, so what that cannot compile is kept from it too.
};

// Whether a case's pattern and exclusion apply.
using CaseFilter = std::function<bool(const Case&, const Bug&)>;

// What is known at one moment, arranged for one setting. A case counts as present there until it is seen to be fixed.
struct Knowledge {
  struct Entry {
    std::string id;
    std::vector<CaseRef> cases;  // Those that are present and apply, as do the patterns.
    PatternSet patterns;
    std::set<Outcome> signatures;
  };

  std::vector<Bug> bugs;       // All of them.
  std::vector<Entry> entries;  // Those that are announced and present.
  PatternSet to_avoid;         // For generation.
  // Those without the remedies for a whole construct, which would hide every other bug in it.
  PatternSet to_avoid_lightly;
  PatternSet by_cure;         // Of the bugs that only their cure identifies.
  PatternSet by_narrow_cure;  // Again without those for a whole construct.
  // A program that a wrong value excludes is only replaced where another can be drawn: testing it costs little.
  std::vector<Exclusion> not_to_generate;
  std::vector<Exclusion> not_to_build;

  [[nodiscard]] const Entry* with_signature(const Outcome& outcome) const;
  // Whether the outcome by itself shows that the bug is a new one.
  [[nodiscard]] bool is_new_signature(const Outcome& outcome) const {
    return outcome.names_its_bug() && with_signature(outcome) == nullptr;
  }
  // The bug that a recognised failure has more to say about, or null. Its avoidance has let the program through, or it
  // has a remedy for a whole construct, which cures other bugs in that construct too.
  [[nodiscard]] const Entry* worth_another_look(const Program& program, const Failure& failure) const;
  [[nodiscard]] const Bug* bug_with_case(const std::string& case_id) const;
  // Those that the campaign has announced itself, for filing.
  [[nodiscard]] size_t count_own_bugs() const;
};

// The bugs with an id in `not_avoided` are still recognised, but generation does not steer round them.
Knowledge knowledge_in(
    const Setting& setting, std::vector<Bug> bugs, const Labels& not_avoided = {},
    const CaseFilter& applies = [](const Case&, const Bug&) { return true; });

// The families that exclude a program all by themselves.
Labels operations_to_leave_out(const Knowledge& knowledge, std::string_view build);

bool is_excluded(const Program& program, const std::vector<Exclusion>& exclusions, std::string_view build);

}  // namespace warpdiff
