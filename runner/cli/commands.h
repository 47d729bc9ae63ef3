#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/record/marking.h"
#include "runner/replay/replay.h"

namespace warpdiff {

// Scripts depend on these.
enum ExitStatus : uint8_t { kNoFinding = 0, kFinding = 1, kBadInput = 2, kMachineCannot = 3 };

// The command line as typed. Each command reads the flags that it accepts.
struct Flags {
  std::vector<std::string> targets;
  std::string folder;
  std::string output;
  bool json = false;

  std::vector<std::string> toolkits;
  std::string arch;
  std::vector<std::string> builds;  // Empty for the default.
  std::vector<int> gpus;
  bool compile_only = false;
  std::optional<int> jobs;

  std::optional<uint64_t> seed;
  std::string profile;
  std::string features;
  int size = 0;
  uint64_t count = 1;
  std::string format = "cu";

  std::optional<double> seconds;
  std::optional<uint64_t> programs;
  std::vector<std::string> strategies;
  std::vector<std::string> skipped;
  std::vector<std::string> known;
  bool no_avoid = false;
  std::vector<std::string> not_avoided;
  std::string on_finding;
  std::string fail_on = "any";

  Marking marking;

  LaunchFlags launch;
  FileFlags file;
  bool list_patterns = false;
  bool list_reach = false;
  std::vector<std::string> only;
  std::optional<std::string> html;

  std::vector<std::string> verdicts;
  std::string covering;
  std::optional<size_t> most_tests;
  std::optional<int> effort;
  std::string junit;
  bool expect_failures = false;
  bool record_failures = false;
  bool requires_gpu = false;
};

ExitStatus doctor_command(const Flags& flags);
ExitStatus gen_command(const Flags& flags);
ExitStatus fuzz_command(const Flags& flags);
ExitStatus replay_command(const Flags& flags);
ExitStatus reduce_command(const Flags& flags);
ExitStatus bisect_command(const Flags& flags);
ExitStatus compare_command(const Flags& flags);
ExitStatus mine_command(const Flags& flags);
ExitStatus report_command(const Flags& flags);
ExitStatus mark_command(const Flags& flags);
ExitStatus bench_command(const Flags& flags);

}  // namespace warpdiff
