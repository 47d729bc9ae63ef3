#include "runner/suite/passing_tests.h"

#include <fmt/format.h>

#include <unordered_set>
#include <utility>

#include "corpus/mine/select.h"
#include "corpus/mine/shortlist.h"
#include "generator/input_error.h"
#include "generator/text/text.h"
#include "reports/suite/project.h"
#include "runner/harness/measure.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/in_parallel.h"

namespace warpdiff {
namespace {

constexpr size_t kMeasuredTogether = 16;
constexpr size_t kSiftedTogether = 4096;

Assay assay_on(Harness& harness) {
  Assay assay;
  assay.measure = [&](std::span<const Specimen> specimens) {
    std::vector<const Program*> programs;
    for (const Specimen& specimen : specimens) programs.push_back(&specimen.program);
    return measure_features(programs, harness);
  };
  assay.examine = [&](const Specimen& specimen) {
    Assayed assayed = {specimen.program};
    Observation seen = harness.observe(specimen.program, {}, measured_build(harness.testbed()),
                                       {.features = true, .feature_names = &assayed.names});
    assayed.passes = is_pass(seen.against(specimen.expected).verdict);
    assayed.features = std::move(seen.features);
    return assayed;
  };
  return assay;
}

class CorpusMining {
 public:
  CorpusMining(const MiningOrder& order, std::span<const Testbed> testbeds, int jobs, SuiteFolder& suite,
               const Warn& warn)
      : order_(order),
        testbeds_(testbeds),
        jobs_(jobs),
        suite_(suite),
        warn_(warn),
        mined_(features_of_tests([](const MinedTest&) { return true; })),
        room_(order.most_tests - std::min(order.most_tests, suite.mined().size())),
        shortlist_(mined_, room_) {}

  // Takes each program that was ordered once, with its features as this toolkit makes them.
  void read(const NextSegment& next_segment) {
    std::unordered_set<size_t> seen;
    std::vector<Ore> ores;
    while (std::optional<Segment> segment = next_segment()) {
      const bool is_measured = segment->coverage_key == coverage_key_of(testbeds_.front()) && order_.covering.empty();
      for (CorpusEntry& entry : segment->entries) {
        if (seen.insert(std::hash<std::string>{}(entry.text)).second) ores.push_back({std::move(entry), is_measured});
      }
      if (ores.size() >= kSiftedTogether) shortlist(std::exchange(ores, {}));
    }
    shortlist(std::move(ores));
    entries_ = shortlist_.take();
  }

  [[nodiscard]] MinedCoverage add_tests() const {
    const CompilerFeatures all = shortlist_.features();
    std::vector<CompilerFeatures> sets;
    for (const CorpusEntry& entry : entries_) sets.push_back(entry.features);
    write_tests(select_passing_tests(std::move(sets), lacking_in(mined_, all), room_,
                                     [&](std::span<const Pick> picks) { return distil_all(picks); }));

    const CompilerFeatures lost =
        lacking_in(features_of_tests([&](const MinedTest& test) { return exists(suite_.file_of(test.name)); }), all);
    return {.programs = shortlist_.programs(),
            .features = all.size(),
            .features_kept = all.size() - lost.size(),
            .features_of_failures = lacking_in(shortlist_.features_of_passing(), lost).size(),
            .executed = can_run()};
  }

 private:
  struct Ore {
    CorpusEntry entry;
    bool is_measured;
    bool is_ordered = true;
  };

  [[nodiscard]] bool can_run() const { return testbeds_.front().gpu.has_value(); }

  void shortlist(std::vector<Ore> ores) {
    in_parallel((ores.size() + kMeasuredTogether - 1) / kMeasuredTogether, jobs_, testbeds_,
                [&](size_t batch, Harness& harness) {
                  const std::span rest = std::span(ores).subspan(batch * kMeasuredTogether);
                  sift(rest.first(std::min(rest.size(), kMeasuredTogether)), harness);
                });
    for (Ore& ore : ores) {
      // A wrong value may well be gone from a reduced program, but only a GPU can tell.
      const bool is_usable = is_pass(ore.entry.verdict) || (can_run() && ore.entry.verdict == Verdict::kMismatch);
      if (ore.is_ordered) shortlist_.add(std::move(ore.entry), is_usable);
    }
  }

  // Nothing if it is damaged, or not for this machine.
  [[nodiscard]] std::optional<Program> program_of(const CorpusEntry& entry) const {
    try {
      Program program = parse(entry.text, fmt::format("the corpus's program from {}", entry.origin));
      if (testbeds_.front().target().meets(needs_of(program))) return program;
    } catch (const InputError& error) {
      warn_(fmt::format("skipped {}", error.what()));
    }
    return std::nullopt;
  }

  void sift(std::span<Ore> batch, Harness& harness) const {
    std::vector<std::pair<Ore*, Program>> unmeasured;
    for (Ore& ore : batch) {
      if (ore.is_measured && order_.features.on == FeatureSet{} && order_.features.off == FeatureSet{}) continue;
      std::optional<Program> program = program_of(ore.entry);
      ore.is_ordered = program && order_.wants(*program);
      if (ore.is_ordered && !ore.is_measured) unmeasured.emplace_back(&ore, std::move(*program));
    }
    std::vector<const Program*> programs;
    for (const auto& [ore, program] : unmeasured) programs.push_back(&program);
    FeatureNames names;
    auto ore = unmeasured.begin();
    for (CompilerFeatures& features : measure_features(programs, harness, &names)) {
      std::erase_if(features,
                    [&](CompilerFeature one) { return names[one].find(order_.covering) == std::string::npos; });
      (ore++)->first->entry.features =
          order_.covering.empty() ? guiding_among(std::move(features)) : std::move(features);
    }
  }

  [[nodiscard]] CompilerFeatures features_of_tests(const std::function<bool(const MinedTest&)>& counts) const {
    std::vector<CompilerFeatures> sets;
    for (const MinedTest& test : suite_.mined()) {
      if (counts(test)) sets.push_back(test.features);
    }
    return union_of(sets);
  }

  [[nodiscard]] std::vector<std::optional<Assayed>> distil_all(std::span<const Pick> picks) const {
    warn_(fmt::format("reducing {} of the corpus's programs", picks.size()));
    std::vector<std::optional<Assayed>> results(picks.size());
    const DistilOptions options = {order_.effort, order_.features.on};
    in_parallel(picks.size(), jobs_, testbeds_, [&](size_t index, Harness& harness) {
      if (const std::optional<Program> program = program_of(entries_[picks[index].index])) {
        results[index] = distil(*program, picks[index].duty, assay_on(harness), options);
      }
    });
    return results;
  }

  void write_tests(const std::vector<PassingTest>& tests) const {
    std::unordered_set<CompilerFeature> had(mined_.begin(), mined_.end());
    for (const auto& [assayed, duty] : tests) {
      Names purposes;
      for (const CompilerFeature feature : duty) purposes.insert(assayed.names.at(feature));
      MinedTest test = {.name = passing_test_name(assayed.program, purposes)};
      std::ranges::copy_if(assayed.features, std::back_inserter(test.features),
                           [&](CompilerFeature feature) { return had.insert(feature).second; });
      const TestSettings settings = settings_for(assayed.program, {}, measured_build(testbeds_.front()));
      suite_.add(std::move(test), write_test(passing_test_comment(purposes), settings, assayed.program));
    }
  }

  const MiningOrder& order_;
  std::span<const Testbed> testbeds_;
  int jobs_;
  SuiteFolder& suite_;
  const Warn& warn_;
  const CompilerFeatures mined_;  // Before this mining.
  const size_t room_;
  Shortlist shortlist_;
  std::vector<CorpusEntry> entries_;
};

}  // namespace

MinedCoverage add_passing_tests(const NextSegment& next_segment, const MiningOrder& order,
                                std::span<const Testbed> testbeds, int jobs, SuiteFolder& suite, const Warn& warn) {
  CorpusMining mining(order, testbeds, jobs, suite, warn);
  mining.read(next_segment);
  return mining.add_tests();
}

}  // namespace warpdiff
