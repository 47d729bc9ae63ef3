#include "corpus/triage/reach.h"

#include <algorithm>

#include "corpus/patterns/avoid.h"
#include "generator/gen/generate.h"

namespace warpdiff {
namespace {

constexpr int kSampleSize = 256;
// A remedy leaves the rest of a program to be tested; a program that is shunned is lost whole.
constexpr int kMostTreated = kSampleSize / 4;
constexpr int kMostShunned = kSampleSize / 16;
constexpr int kMostWithRareConstruct = kSampleSize / 5;

struct Sampled {
  Program program;
  Labels vocabulary;
};

const std::vector<Sampled>& sample() {
  static const std::vector<Sampled> programs = [] {
    const GenerationOptions options = generation_options();
    std::vector<Sampled> made;
    for (int seed = 0; seed < kSampleSize; ++seed) {
      const Program program = generate(seed, options).program;
      made.push_back({program, vocabulary_of(program)});
    }
    return made;
  }();
  return programs;
}

ptrdiff_t count_with(const Labels& context) {
  return std::ranges::count_if(sample(),
                               [&](const Sampled& one) { return std::ranges::includes(one.vocabulary, context); });
}

}  // namespace

bool is_narrow(const Pattern& pattern) {
  const PatternSet alone({pattern});
  return std::ranges::count_if(sample(), [&](const Sampled& one) { return alone.matches(one.program); }) <=
         kMostTreated;
}

bool is_narrow(const Labels& context) { return count_with(context) <= kMostShunned; }

std::string rare_construct_of(const Program& program) {
  const Labels constructs = constructs_of(program);
  const auto count = [](const std::string& construct) { return count_with({construct}); };
  const auto rarest = std::ranges::min_element(constructs, {}, count);
  return rarest != constructs.end() && count(*rarest) <= kMostWithRareConstruct ? *rarest : "";
}

}  // namespace warpdiff
