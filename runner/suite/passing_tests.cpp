#include "runner/suite/passing_tests.h"

#include <fmt/format.h>

#include <unordered_set>

#include "corpus/mine/select.h"
#include "generator/input_error.h"
#include "generator/text/text.h"
#include "reports/suite/project.h"
#include "runner/harness/measure.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/in_parallel.h"

namespace warpdiff {
namespace {

constexpr size_t kMeasuredTogether = 16;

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
  CorpusMining(const MiningOrder& order, std::span<const Testbed> testbeds, int jobs, const Warn& warn)
      : order_(order), testbeds_(testbeds), jobs_(jobs), warn_(warn) {}

  // Keeps each program that was ordered once, with its features as this toolkit makes them.
  void take(std::vector<Segment> corpus) {
    std::unordered_set<size_t> seen;
    std::vector<Ore> all;
    for (Segment& segment : corpus) {
      const bool is_measured = segment.coverage_key == coverage_key_of(testbeds_.front()) && order_.covering.empty();
      for (CorpusEntry& entry : segment.entries) {
        if (seen.insert(std::hash<std::string>{}(entry.text)).second) all.push_back({std::move(entry), is_measured});
      }
    }
    in_parallel((all.size() + kMeasuredTogether - 1) / kMeasuredTogether, jobs_, testbeds_,
                [&](size_t batch, Harness& harness) {
                  const std::span rest = std::span(all).subspan(batch * kMeasuredTogether);
                  sift(rest.first(std::min(rest.size(), kMeasuredTogether)), harness);
                });
    for (Ore& ore : all) {
      if (ore.is_ordered) entries_.push_back(std::move(ore.entry));
    }
    // Of equally good programs the first is taken, and short ones make the better tests.
    std::ranges::stable_sort(entries_, {}, [](const CorpusEntry& entry) { return entry.text.size(); });
  }

  MinedCoverage add_to(SuiteFolder& suite) const {
    const auto any = [](const auto&) { return true; };
    const CompilerFeatures all = union_of(features_where(any));
    const CompilerFeatures mined = features_of_tests(suite, any);
    const size_t room = order_.most_tests - std::min(order_.most_tests, suite.mined().size());
    // A wrong value may well be gone from a reduced program, but only a GPU can tell.
    const bool can_run = testbeds_.front().gpu.has_value();
    const auto is_usable = [&](Verdict verdict) {
      return is_pass(verdict) || (can_run && verdict == Verdict::kMismatch);
    };
    add_tests(select_passing_tests(features_where(is_usable), lacking_in(mined, all), room,
                                   [&](std::span<const Pick> picks) { return distil_all(picks); }),
              mined, suite);

    const CompilerFeatures lost = lacking_in(
        features_of_tests(suite, [&](const MinedTest& test) { return exists(suite.file_of(test.name)); }), all);
    return {.programs = entries_.size(),
            .features = all.size(),
            .features_kept = all.size() - lost.size(),
            .features_of_failures = lacking_in(union_of(features_where(is_pass)), lost).size(),
            .executed = can_run};
  }

 private:
  struct Ore {
    CorpusEntry entry;
    bool is_measured;
    bool is_ordered = true;
  };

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

  // One for each entry, and empty for those of other verdicts.
  [[nodiscard]] std::vector<CompilerFeatures> features_where(const std::function<bool(Verdict)>& counts) const {
    std::vector<CompilerFeatures> sets;
    for (const CorpusEntry& entry : entries_)
      sets.push_back(counts(entry.verdict) ? entry.features : CompilerFeatures{});
    return sets;
  }

  static CompilerFeatures features_of_tests(const SuiteFolder& suite,
                                            const std::function<bool(const MinedTest&)>& counts) {
    std::vector<CompilerFeatures> sets;
    for (const MinedTest& test : suite.mined()) {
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

  void add_tests(const std::vector<PassingTest>& tests, const CompilerFeatures& mined, SuiteFolder& suite) const {
    std::unordered_set<CompilerFeature> had(mined.begin(), mined.end());
    for (const auto& [assayed, duty] : tests) {
      Names purposes;
      for (const CompilerFeature feature : duty) purposes.insert(assayed.names.at(feature));
      MinedTest test = {.name = passing_test_name(assayed.program, purposes)};
      std::ranges::copy_if(assayed.features, std::back_inserter(test.features),
                           [&](CompilerFeature feature) { return had.insert(feature).second; });
      const TestSettings settings = settings_for(assayed.program, {}, measured_build(testbeds_.front()));
      suite.add(std::move(test), write_test(passing_test_comment(purposes), settings, assayed.program));
    }
  }

  const MiningOrder& order_;
  std::span<const Testbed> testbeds_;
  int jobs_;
  const Warn& warn_;
  std::vector<CorpusEntry> entries_;
};

}  // namespace

MinedCoverage add_passing_tests(std::vector<Segment> corpus, const MiningOrder& order,
                                std::span<const Testbed> testbeds, int jobs, SuiteFolder& suite, const Warn& warn) {
  CorpusMining mining(order, testbeds, jobs, warn);
  mining.take(std::move(corpus));
  return mining.add_to(suite);
}

}  // namespace warpdiff
