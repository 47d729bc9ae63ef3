#include "runner/suite/expectations.h"

#include <fmt/format.h>

#include "runner/machine_error.h"
#include "runner/suite/bug_tests.h"
#include "runner/suite/in_parallel.h"
#include "runner/suite/test_run.h"

namespace warpdiff {
namespace {

// What is known of a mined test in one setting.
struct Prospect {
  MinedTest* test;
  std::vector<std::filesystem::path> new_files;
  bool is_new;  // And not merely given more cases.
  Standing in_campaigns;
  TestResult result = {};
  bool nvcc_differs = false;
  bool fails_in_spare = false;
  std::string trouble = {};  // Of the machine, with either compiler.
};

Standing standing_in_campaigns(const MinedTest& test, const Setting& setting, std::span<const BugSummary> bugs) {
  std::vector<Standing> standings;
  for (const BugSummary& bug : bugs) {
    if (!has_test_of(bug, test)) continue;
    for (const auto& [where, standing] : bug.standings) {
      if (where.builds_like(setting)) standings.push_back(standing);
    }
  }
  return standing_of(standings);
}

// As replay will, and as CTest will.
void try_out(Prospect& prospect, Harness& harness) {
  if (prospect.new_files.empty()) return;
  const auto run = [&](Through through) {
    TestResult result = run_files(prospect.new_files, prospect.in_campaigns == Standing::kPresent, through, harness);
    prospect.fails_in_spare |= result.has_failed() && SuiteFolder::is_spare(result.last_file);
    return result;
  };
  try {
    prospect.result = run(Through::kNvrtc);
    if (!prospect.result.names_nvcc || !harness.testbed().toolkit.tool("nvcc")) return;
    prospect.nvcc_differs = run(Through::kNamedCompiler).has_failed() != prospect.result.has_failed();
  } catch (const OutOfMemory& error) {
    prospect.trouble = error.what();
    prospect.nvcc_differs = prospect.result.has_passed();  // To CTest, that is a failure.
  } catch (const MachineError& error) {
    prospect.trouble = error.what();
  }
}

// Nothing if it does not belong on the list. Else why that is unsure, or no words.
std::optional<std::string> entry_for(const Prospect& prospect, bool has_been_listed) {
  const bool has_failed = prospect.result.has_failed();
  if (prospect.nvcc_differs) return has_failed ? "it fails through NVRTC, but not nvcc" : "it fails only through nvcc";
  if (has_failed) return "";
  const bool has_passed = prospect.result.has_passed();
  if (prospect.in_campaigns == Standing::kPresent && !has_been_listed) {
    return prospect.is_new && has_passed ? "a campaign saw its bug with this toolkit, but it passed when mined" : "";
  }
  const bool is_unknown = !has_passed && prospect.in_campaigns == Standing::kNotTried;
  if (is_unknown && prospect.is_new && !prospect.test->bug.empty()) return "a guess, as it was never tried here";
  return std::nullopt;
}

}  // namespace

ListSummary list_failures(const Setting& setting, std::span<const Testbed> testbeds, int jobs,
                          std::span<const BugSummary> bugs, SuiteFolder& suite, const Warn& warn) {
  std::vector<Prospect> prospects;
  for (MinedTest& test : suite.mined()) {
    if (!exists(suite.file_of(test.name))) continue;
    const std::vector<std::filesystem::path> files = suite.new_files_of(test.name);
    prospects.push_back({&test, files, std::ranges::count(files, suite.file_of(test.name)) > 0,
                         standing_in_campaigns(test, setting, bugs)});
  }
  in_parallel(testbeds.empty() ? 0 : prospects.size(), jobs, testbeds,
              [&](size_t index, Harness& harness) { try_out(prospects[index], harness); });

  ListSummary summary = {setting, suite.own_list(setting.toolkit, setting.arch)};
  const Names listed = suite.read_list(summary.list, warn);
  for (const Prospect& prospect : prospects) {
    MinedTest& test = *prospect.test;
    const TestResult& result = prospect.result;
    const bool is_tried = result.has_failed() || result.has_passed();
    if (is_tried && prospect.trouble.empty()) {
      ++summary.tried;
    } else if (!prospect.new_files.empty()) {
      const std::string& why = prospect.trouble.empty() ? result.details : prospect.trouble;
      summary.not_tried[test.name] = why.substr(0, why.find('\n'));
    }
    if (prospect.fails_in_spare || (!is_tried && prospect.in_campaigns == Standing::kPresent)) {
      summary.needing_spares.insert(test.name);
    }
    const std::optional<std::string> entry = entry_for(prospect, test.lists.contains(summary.list.filename()));
    if (!entry) continue;
    test.lists.insert(summary.list.filename());
    if (listed.contains(test.name)) continue;
    summary.added[test.name] = *entry;
    // Either may be a regression, which the list would otherwise hide.
    if (test.bug.empty() || !prospect.is_new) {
      warn(fmt::format("{}, {}, fails with NVRTC {} for {} and is now on its list", test.name,
                       prospect.is_new ? "mined as a passing test" : "an earlier test", setting.toolkit,
                       setting.arch.name()));
    }
  }
  suite.change_list(summary.list, summary.added, {});
  return summary;
}

}  // namespace warpdiff
