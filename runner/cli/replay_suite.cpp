#include "runner/cli/replay_suite.h"

#include <fmt/format.h>

#include <iostream>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "runner/cli/setup.h"
#include "runner/machine_error.h"
#include "runner/suite/in_parallel.h"
#include "runner/suite/test_run.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// The suite that the target is, or is a test of.
std::optional<fs::path> suite_of(const std::string& target) {
  if (target.empty() || as_seed(target) || !fs::exists(target)) return std::nullopt;
  fs::path path = fs::canonical(target);
  if (SuiteFolder::is_suite(path)) return path;
  const fs::path root = path.parent_path().parent_path();
  const bool is_test = SuiteFolder::is_suite(root) && SuiteFolder::open(root).file_of(path.stem()) == path;
  return is_test ? std::optional(root) : std::nullopt;
}

SuiteFolder the_one_suite(const std::vector<std::string>& targets) {
  const std::optional<fs::path> root = suite_of(targets.front());
  for (const std::string& target : targets) {
    if (root && suite_of(target) == root) continue;
    throw InputError(fmt::format(
        "{}: a suite is replayed by itself, and --junit, --expect-failures, --record and --require-gpu need one; "
        "this is {}",
        target, suite_of(target) ? "another" : "neither a suite nor a test of one"));
  }
  return SuiteFolder::open(*root);
}

std::vector<fs::path> tests_among(const std::vector<std::string>& targets) {
  std::vector<fs::path> files;
  for (const std::string& target : targets) {
    std::ranges::copy(fs::is_directory(target) ? SuiteFolder::open(target).test_files() : std::vector<fs::path>{target},
                      std::back_inserter(files));
  }
  return files;
}

// A test that could not be tried stays as it was listed.
void record_failures(const SuiteFolder& suite, const Setting& setting, std::span<const TestResult> results) {
  ListEntries failing;
  Names fixed;
  for (const TestResult& result : results) {
    if (result.has_failed()) failing[result.name] = "";
    if (result.status == TestStatus::kNowFixed) fixed.insert(result.name);
  }
  const fs::path list = suite.own_list(setting.toolkit, setting.arch);
  suite.start_lists({&setting, 1});
  suite.change_list(list, failing, fixed);
  warn(fmt::format("recorded {} expected failures in {}", suite.read_list(list, keep_quiet).size(),
                   (suite.root() / list).string()));
}

ExitStatus print_results(std::span<const TestResult> results, const Flags& flags) {
  ExitStatus status = kNoFinding;
  for (const TestResult& result : results) {
    std::cout << (flags.json ? result_json(result) : result_text(result));
    if (result.status == TestStatus::kInvalid) {
      warn(result.details.starts_with(result.file) ? result.details : result.file + ": " + result.details);
      status = kBadInput;
    }
    if (result.status == TestStatus::kNewFailure ||
        (result.status == TestStatus::kKnownFailure && !flags.expect_failures)) {
      status = std::max(status, kFinding);
    }
  }
  return status;
}

}  // namespace

bool asks_for_suite(const Flags& flags) {
  return !flags.junit.empty() || flags.expect_failures || flags.record_failures || flags.requires_gpu ||
         std::ranges::any_of(flags.targets, [](const std::string& target) { return suite_of(target).has_value(); });
}

std::vector<Testbed> testbeds_for_suite(const Flags& flags, Arch arch) {
  std::vector<Testbed> testbeds = testbeds_from(flags);
  if (testbeds.front().gpu || !flags.arch.empty()) return testbeds;
  Testbed testbed = testbeds.front();
  testbed.arch = arch;
  return {equip(testbed, testbed.toolkit)};
}

ExitStatus replay_suite_command(const Flags& flags) {
  const SuiteFolder suite = the_one_suite(flags.targets);
  // Scripts may spell out the default.
  if (!flags.builds.empty() && flags.builds != std::vector<std::string>{kDebugBuild, kOptimisedBuild}) {
    throw InputError("--builds: a suite's tests name their own flags");
  }
  if (fs::is_directory(flags.junit)) throw InputError(fmt::format("--junit: {} is a folder", flags.junit));
  const std::vector<fs::path> files = tests_among(flags.targets);
  const std::vector<Testbed> testbeds = testbeds_for_suite(flags, suite.arch());
  const Testbed& testbed = testbeds.front();
  if (flags.requires_gpu && !testbed.gpu) throw MachineError("--require-gpu: there is no GPU to run the suite on");
  const fs::path list = suite.nearest_list(testbed.toolkit.name(), testbed.arch);
  const Names expected = suite.read_list(list, warn);

  std::vector<TestResult> results(files.size());
  in_parallel(files.size(), jobs_from(flags), testbeds,
              [&](size_t index, Harness& harness) { results[index] = run_test(files[index], expected, harness); });

  const ExitStatus status = print_results(results, flags);
  (flags.json ? std::cerr : std::cout) << fmt::format(
      "{} (NVRTC {}, {}, {}{})\n", results_summary(results), testbed.toolkit.name(), testbed.arch.name(),
      list.empty() ? "no expected failures" : "against " + list.string(), testbed.gpu ? "" : "; nothing was executed");
  if (!flags.junit.empty()) write_file(flags.junit, junit_xml(suite.root().filename(), results, flags.expect_failures));
  if (flags.record_failures) record_failures(suite, testbed.setting(), results);
  return status;
}

}  // namespace warpdiff
