#pragma once

#include <array>
#include <string>
#include <vector>

#include "corpus/record/bug.h"
#include "corpus/record/standing.h"

// What going from one toolkit to another does to each bug.
namespace warpdiff {

enum class Change : uint8_t { kNew, kKept, kFixed, kUntested };

// Scripts depend on these words.
inline constexpr auto kChangeNames = std::to_array<std::string_view>({"new", "kept", "fixed", "untested"});

struct ComparedBug {
  std::string id;
  std::string title;
  std::vector<std::string> aliases;
  Standing before;
  Standing after;
  Change change;
  Mark status = {};
};

struct ToolkitComparison {
  Setting before;
  Setting after;
  std::vector<ComparedBug> bugs = {};  // In the order of Change.

  // The bug must be announced.
  void add(const Bug& bug, Standing standing_before, Standing standing_after);
};

std::string comparison_table(const ToolkitComparison& comparison);
// One line a bug.
std::string comparison_json(const ToolkitComparison& comparison);
std::string comparison_totals(const ToolkitComparison& comparison);

}  // namespace warpdiff
