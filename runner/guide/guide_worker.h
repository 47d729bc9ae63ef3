#pragma once

#include <string>
#include <tuple>

#include "corpus/compiler_feature.h"
#include "runner/process/channel.h"

namespace warpdiff {

inline constexpr size_t kLongestParent = size_t{64} << 10;

// A program that may be worth mutating. One without features is kept whatever else is known.
struct Lesson {
  std::string text;
  CompilerFeatures features = {};
};

// What to make one mutant of. Both are empty while there is nothing to choose from.
struct Parents {
  std::string parent;
  std::string donor;  // Only for a crossover.
};

inline auto fields_of(Lesson& lesson) { return std::tie(lesson.text, lesson.features); }
inline auto fields_of(Parents& parents) { return std::tie(parents.parent, parents.donor); }

// Runs libFuzzer. It answers each message, some Lessons and a count, with that many Parents.
[[noreturn]] void serve_guidance(Channel& channel, const std::string& seed);

}  // namespace warpdiff
