#include "runner/suite/test_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/record/standing.h"
#include "corpus/stopwatch.h"
#include "corpus/store/files.h"
#include "generator/emit/second_file.h"
#include "generator/input_error.h"
#include "generator/launch/elements.h"
#include "reports/differences.h"
#include "reports/suite/test_file.h"
#include "runner/harness/device_runtime.h"

namespace warpdiff {
namespace {

constexpr size_t kMostDifferencesShown = 8;

// The first build whose own flags are all there, the one with most of them if there are several.
const BuildMode& nearest_mode(std::vector<std::string> flags, const Testbed& testbed) {
  std::ranges::copy(nvcc_flags(BuildMode{}, testbed.arch), std::back_inserter(flags));  // Those of every build.
  const BuildMode* nearest = &testbed.mode(kOptimisedBuild);
  size_t most = 0;
  for (const BuildMode& mode : testbed.table->all()) {
    const std::vector<std::string> own = nvcc_flags(mode, testbed.arch);
    const auto is_given = [&](const std::string& flag) { return std::ranges::count(flags, flag) > 0; };
    if (mode.is_hunted() || own.size() <= most || !std::ranges::all_of(own, is_given)) continue;
    nearest = &mode;
    most = own.size();
  }
  return *nearest;
}

BuildMode mode_of(const TestSettings& settings, const Testbed& testbed) {
  if (settings.build.empty()) return nearest_mode(settings.flags, testbed);
  const BuildMode& mode = testbed.mode(settings.build);
  if (mode.steps.front().is_tested) return mode;
  // The test holds the PTX that the earlier steps made.
  return {.name = mode.name, .steps = {{Tool::kNvrtc, mode.steps.back().flags}}, .hunting_weight = mode.hunting_weight};
}

std::string wrong_values(const TestFile& test, const Outputs& outputs) {
  std::string text;
  size_t wrong = 0;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const auto& [name, type, contents] = test.expected.at(output);
    for (size_t index = 0; index < contents.size() / bytes_of(type); ++index) {
      const Word expected = element_of(contents, type, index);
      const Word actual = element_of(outputs[output], type, index);
      if (actual == expected || ++wrong > kMostDifferencesShown) continue;
      text += fmt::format("{}[{}]: expected {}, got {}\n", name, index, describe_value(type, expected),
                          describe_value(type, actual));
    }
  }
  return wrong == 0 ? "" : fmt::format("{}{} wrong\n", text, wrong);
}

class TestRun {
 public:
  TestRun(const std::filesystem::path& file, Through through, const Testbed& testbed)
      : request_({.source = read_file(file), .timeout = testbed.compile_timeout, .is_generated = true}),
        test_(read_test(request_.source, file)),
        mode_(mode_of(test_.settings, testbed)) {
    if (through == Through::kNamedCompiler && names_nvcc()) mode_.steps.front().tool = Tool::kNvcc;
    request_.mode = &mode_;
    // nvcc would go on to the host code.
    if (mode_.uses(Tool::kNvcc))
      request_.source = request_.source.substr(0, request_.source.rfind("#ifndef __CUDACC_RTC__"));
    request_.linkage.has_children = std::ranges::count(test_.settings.flags, kRelocatableFlag) > 0 &&
                                    (!mode().uses(Tool::kLinker) || request_.source.find("<<<") != std::string::npos);
    request_.linkage.is_spelled = request_.source.find("auto") != std::string::npos;
    request_.linkage.has_headers = request_.source.find("#include <") != std::string::npos;
    request_.linkage.has_second_file = request_.source.find(kUnlessSecondFile) != std::string::npos;
    const std::vector<std::string> given = nvcc_flags(mode(), testbed.arch, request_.linkage);
    std::ranges::copy_if(test_.settings.flags, std::back_inserter(request_.extra_flags),
                         [&](const std::string& flag) { return std::ranges::count(given, flag) == 0; });
  }

  TestRun(const TestRun&) = delete;
  TestRun& operator=(const TestRun&) = delete;

  [[nodiscard]] const TestFile& test() const { return test_; }
  [[nodiscard]] const BuildMode& mode() const { return mode_; }
  [[nodiscard]] bool has_children() const { return request_.linkage.has_children; }
  [[nodiscard]] bool has_headers() const { return request_.linkage.has_headers; }
  // Only a build of one step can be handed to nvcc as it is.
  [[nodiscard]] bool names_nvcc() const { return !test_.settings.through_nvrtc && mode_.steps.size() == 1; }
  [[nodiscard]] bool only_compiles() const { return fails_to_compile(test_.settings.verdict); }

  // Its log holds whatever a person should see.
  Observation observe(Harness& harness) const {
    const CompileResult compiled = harness.compiler().compile(request_);
    if (compiled.status == CompileResult::kRejected && no_build_takes_it(harness)) {
      throw InputError("every build refuses it\n" + compiled.log);
    }
    if (compiled.status != CompileResult::kCompiled || only_compiles() || !harness.testbed().executor) {
      return observation_of(compiled);
    }
    Observation seen = observation_of(
        std::move(harness.testbed().executor->run(compiled.cubin, {&test_.launch, 1}, {.want_outputs = true}).front()));
    if (seen.outcome.signature == kNoChildLaunches) return seen;
    if (seen.outcome.verdict == Verdict::kInvalid) throw InputError("the launch is refused: " + seen.outcome.signature);
    seen.log = wrong_values(test_, seen.outputs);
    if (!seen.log.empty()) seen.outcome = {Verdict::kMismatch};
    return seen;
  }

 private:
  bool no_build_takes_it(Harness& harness) const {
    CompileRequest other = request_;
    other.mode = &harness.testbed().mode(contrasting_build(mode().name));
    return harness.compiler().compile(other).status == CompileResult::kRejected;
  }

  CompileRequest request_;
  TestFile test_;
  BuildMode mode_;
};

std::string obstacle_to(const TestRun& run, const Testbed& testbed) {
  Target needs = run.test().settings.needs;
  needs.has_headers = run.has_headers();
  if (needs.arch <= run.mode().steps.front().arch.number) needs.arch = 0;
  if (!testbed.target().has_arch_for(needs)) return "it needs " + needs.arch_text();
  if (const auto why = why_no_child_launches(testbed.toolkit); why && run.has_children()) return *why;
  if (testbed.target().meets(needs) && can_build(testbed.toolkit, run.mode())) return "";
  return fmt::format("the toolkit of NVRTC {} cannot build it", testbed.toolkit.name());
}

// The first failure in all its tries.
Observation observe_every_try(const TestRun& run, Harness& harness) {
  // Whether a compiler fails may depend on what its process has compiled before.
  const auto observe = [&] {
    std::optional<Harness> fresh = run.only_compiles() ? std::optional(Harness(harness.testbed())) : std::nullopt;
    return run.observe(fresh ? *fresh : harness);
  };
  Observation seen = observe();
  for (int tries = 1; tries < run.test().settings.tries && is_pass(seen.outcome.verdict); ++tries) seen = observe();
  return seen;
}

void run_into(TestResult& result, const std::filesystem::path& file, bool is_listed, Through through,
              Harness& harness) {
  const TestRun run(file, through, harness.testbed());
  result.names_nvcc |= run.names_nvcc();
  result.status = TestStatus::kSkipped;
  if (result.title.empty()) result.title = run.test().title;
  result.details = obstacle_to(run, harness.testbed());
  if (!result.details.empty()) return;
  const Observation seen = observe_every_try(run, harness);
  const Verdict verdict = seen.outcome.verdict;
  if (seen.refusal == Refusal::kSkipped) {
    result.details = fmt::format("the build {} cannot take it: {}", run.mode().name, seen.outcome.signature);
    return;
  }
  if (seen.outcome.signature == kNoChildLaunches) {
    result.details = kNoChildLaunches;
    return;
  }
  result.failure = {seen.outcome, run.mode().name};
  result.executed = verdict != Verdict::kCompiled && !fails_to_compile(verdict);
  if (standing_of(verdict, run.test().settings.verdict) == Standing::kFixed) {
    result.status = is_listed ? TestStatus::kNowFixed : TestStatus::kPassed;
  } else if (verdict == Verdict::kCompiled) {
    result.details = "it compiles; nothing was executed";
  } else if (Harness fresh(harness.testbed().fresh());
             is_listed || is_bug(observe_every_try(run, fresh).outcome.verdict)) {
    result.status = is_listed ? TestStatus::kKnownFailure : TestStatus::kNewFailure;
    result.details = seen.outcome.signature.empty() ? seen.log : seen.outcome.signature + "\n" + seen.log;
  } else {
    result.failure.outcome = {Verdict::kFlaky};
    result.details = fmt::format("a {} did not repeat in fresh processes", name_of(verdict));
  }
}

}  // namespace

TestResult run_files(std::span<const std::filesystem::path> files, bool is_listed, Through through, Harness& harness) {
  const Stopwatch spent;
  TestResult result = {.name = files.front().stem(), .file = files.front()};
  try {
    for (const std::filesystem::path& file : files) {
      result.last_file = file;
      run_into(result, file, is_listed, through, harness);
      if (result.has_passed()) continue;
      if (file != files.front()) result.details.insert(0, fmt::format("in {}\n", file.string()));
      break;
    }
  } catch (const InputError& error) {
    result.status = TestStatus::kInvalid;
    result.failure = {};
    result.details = error.what();
  }
  result.seconds = spent.seconds();
  return result;
}

TestResult run_test(const std::filesystem::path& file, const Names& expected_failures, Harness& harness) {
  std::vector<std::filesystem::path> files = case_files_of(file);
  files.insert(files.begin(), file);
  return run_files(files, expected_failures.contains(file.stem()), Through::kNvrtc, harness);
}

}  // namespace warpdiff
