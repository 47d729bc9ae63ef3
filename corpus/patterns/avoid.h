#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "corpus/patterns/remedy.h"
#include "generator/ir/program.h"

namespace warpdiff {

// Patterns, indexed so that every generated program can afford to be matched against hundreds of them.
class PatternSet {
 public:
  PatternSet() = default;
  explicit PatternSet(std::vector<Pattern> patterns);

  // Applies each pattern's remedy wherever it matches, and says whether any did. The meaning stays the same.
  bool avoid(Program& program) const;

  // What `avoid` would do.
  [[nodiscard]] Treatment prescribe(const Program& program) const;
  [[nodiscard]] bool matches(const Program& program) const { return !prescribe(program).empty(); }
  [[nodiscard]] const std::vector<Pattern>& patterns() const { return patterns_; }

 private:
  std::vector<Pattern> patterns_;
  std::unordered_map<std::string, std::vector<size_t>> by_root_label_;
};

// A copy with the pattern's remedy applied wherever it matches, or nothing if it matches nowhere.
std::optional<Program> with_workaround(Program program, const Pattern& pattern);

}  // namespace warpdiff
