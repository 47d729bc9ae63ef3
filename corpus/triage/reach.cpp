#include "corpus/triage/reach.h"

#include <algorithm>

#include "corpus/patterns/avoid.h"
#include "generator/gen/generate.h"

namespace warpdiff {
namespace {

constexpr int kSampleSize = 512;
// A remedy leaves the rest of a program to be tested; a program that is excluded is lost whole.
constexpr int kMostTreated = kSampleSize / 4;
constexpr int kMostExcluded = kSampleSize / 25;
constexpr int kMostWithRareConstruct = kSampleSize / 4;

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

size_t reach_of(const Pattern& pattern) {
  const PatternSet alone({pattern});
  size_t places = 0;
  for (const Sampled& one : sample()) places += alone.prescribe(one.program).size();
  return places;
}

bool is_narrow(const Pattern& pattern) { return reach_of(pattern) <= kMostTreated; }

Labels narrow_context_of(const Program& program) {
  Labels context;
  for (const Labels& labels : {constructs_of(program), families_of(program)}) {
    std::vector<std::string> by_rarity(labels.begin(), labels.end());
    std::ranges::stable_sort(by_rarity, {}, [](const std::string& label) { return count_with({label}); });
    for (const std::string& label : by_rarity) {
      // Nearly all that has a rare construct in a function has this too.
      if (label == label_for(Function())) continue;
      context.insert(label);
      if (context.size() >= 2 && count_with(context) <= kMostExcluded) return context;
    }
  }
  // An operation that fails all by itself has to go, however often it is generated.
  return context.size() == 1 && constructs_of(program).empty() ? context : Labels();
}

std::string rare_construct_of(const Program& program) {
  const Labels constructs = constructs_of(program);
  const auto count = [](const std::string& construct) { return count_with({construct}); };
  const auto rarest = std::ranges::min_element(constructs, {}, count);
  return rarest != constructs.end() && count(*rarest) <= kMostWithRareConstruct ? *rarest : "";
}

}  // namespace warpdiff
