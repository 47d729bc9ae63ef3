#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace warpdiff {

using Counts = std::map<std::string, uint64_t>;

// The running totals at one time.
struct Moment {
  double seconds = 0;
  uint64_t programs = 0;
  uint64_t hits = 0;
  uint64_t bugs = 0;
  uint64_t coverage = 0;  // Distinct compiler features.
};

// Where each source of programs goes on from.
struct Positions {
  uint64_t seed = 0;
  uint64_t pair_kernel = 0;
  uint64_t chain_kernel = 0;
  uint64_t mutant = 0;
  uint64_t context_kernel = 0;
  uint64_t tangle_kernel = 0;
  uint64_t memory_kernel = 0;
  uint64_t large_kernel = 0;
  uint64_t cpp_kernel = 0;
  uint64_t library_kernel = 0;

  // The sources that go through a list.
  void restart_walks() { pair_kernel = context_kernel = memory_kernel = 0; }
};

// What a campaign has done.
struct Tally {
  double seconds = 0;
  bool executed = false;
  Counts programs;  // By strategy, as are the next four.
  Counts statements;
  Counts live_statements;   // Those whose result can reach an output.
  Counts ptx_instructions;  // In all builds that a program went to.
  Counts hits;
  // By strategy and "triage". "waiting for the GPU" is part of the strategies', and "trying known bugs" of triage.
  Counts core_milliseconds;
  Counts phase_microseconds;  // Parts of the strategies' time: "generation", "NVRTC", "interpreter".
  Counts verdicts;            // Of programs.
  Counts examinations;        // How hits ended: "explained", "flaky", "disputed", "dropped".
  Counts hits_by_bug;
  Counts generated;    // Programs by feature.
  Counts interpreted;  // Likewise.
  std::set<std::string> ptx_opcodes;
  std::set<std::string> sass_opcodes;
  Counts reduction_seconds;  // How many reductions took each whole number of seconds, rounded up.
  Counts coverage;           // Distinct compiler features, by strategy and "all".
  Counts bugs;               // By the strategy that found each first.
  Counts mutations;
  Counts split;  // The percent of the cores that each strategy has now.
  // By hunt: "G,O3", or a build such as "raw-ptx".
  Counts hunt_programs;
  Counts hunt_milliseconds;
  Counts hunt_bugs;
  Counts hunt_split;
  Counts hunt_ptx_instructions;
  // Recent bugs, in thousandths, by the build, source, profile and size that found them, and as their time would have
  // it.
  Counts lately_found;
  Counts lately_expected;
  Counts health;  // Events, by a name that a person can read: "compile workers crashed".

  Positions next;
  uint64_t pair_kernels_a_pass = 0;
  std::vector<Moment> timeline;

  // Adds the counts and opcodes of `more`. Coverage becomes the larger of the two, and its splits and yields replace
  // these.
  void add(const Tally& more);
  // Extends the timeline to now, thinning it so that it stays small however long the campaign runs.
  void note_moment(uint64_t known_bugs);
};

// The whole of several parts, oldest first, whose times are all on one clock. They may overlap.
Tally merged(std::span<const Tally> parts);

uint64_t total(const Counts& counts);
uint64_t count_of(const Counts& counts, const std::string& key);

}  // namespace warpdiff
