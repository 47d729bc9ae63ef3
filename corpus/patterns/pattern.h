#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/patterns/labels.h"

namespace warpdiff {

// A change that keeps a program's meaning.
enum class Remedy : uint8_t {
  kOpaque,      // Pass a value through an identity that only the GPU knows to be one.
  kOpaqueLane,  // Likewise, with one that also seems to differ between threads.
  kNoUnroll,
  kNoInline,
  kInline,
  kNoRestrict,
  kFallback,       // Put an intrinsic's fallback in its place.
  kPlainSpelling,  // Drop a spelling.
};

// Stored patterns depend on these words.
inline constexpr auto kRemedyNames = std::to_array<std::string_view>(
    {"opaque", "opaque-lane", "no-unroll", "no-inline", "inline", "no-restrict", "fallback", "plain"});

constexpr bool hides_a_value(Remedy remedy) { return remedy == Remedy::kOpaque || remedy == Remedy::kOpaqueLane; }

struct PatternNode {
  // Any one of these; none matches every value. The first is the one that was seen, the others were found by trial.
  std::vector<std::string> labels = {};
  std::vector<PatternNode> operands = {};  // In any order.
  int twin = 0;                            // Nodes with the same positive number are the same value.
  bool is_cut = false;                     // Where an opaque remedy goes.
  bool operator==(const PatternNode&) const = default;
};

// Where a bug strikes and what to do there.
struct Pattern {
  PatternNode tree;
  Labels context;  // Constructs and operation families that must be somewhere in the program.
  Remedy remedy = Remedy::kOpaque;
  bool operator==(const Pattern&) const = default;
};

// Whether the tree is one that the remedy can be applied to. Patterns are files that people may edit.
bool is_well_formed(const Pattern& pattern);

// The tree as an expression, such as "min(min(a, neg(b)), c)".
std::string describe_tree(const PatternNode& tree);

// One sentence that tells a programmer how to get round the bug.
std::string describe_workaround(const Pattern& pattern);

}  // namespace warpdiff
