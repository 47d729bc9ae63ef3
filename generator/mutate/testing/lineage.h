#pragma once

#include "generator/interp/interpret.h"
#include "generator/mutate/mutate.h"

namespace warpdiff {

// Every mutant that comes of breeding from the programs, each generation from the defined ones of the last.
// One in five is a crossing.
struct Lineage {
  std::vector<Mutant> defined;
  std::string problems;  // Of the undefined ones, a line each.
  int missing = 0;       // Calls that gave nothing.

  Lineage(std::vector<Program> programs, int generations, const GenerationOptions& options) {
    Rng rng(1);
    for (int generation = 0; generation < generations; ++generation) {
      for (Program& parent : programs) {
        std::optional<Mutant> mutant =
            rng.percent(20) ? cross_over(parent, rng.pick(programs), options, rng) : mutate(parent, options, rng);
        if (!mutant) {
          ++missing;
        } else if (const Interpretation run = interpret(mutant->program); !run.defined()) {
          problems += run.problem + '\n';
        } else {
          parent = defined.emplace_back(*std::move(mutant)).program;
        }
      }
    }
  }
};

inline std::vector<Program> random_programs(uint64_t count, const GenerationOptions& options) {
  std::vector<Program> programs;
  while (programs.size() < count) programs.push_back(generate(programs.size(), options).program);
  return programs;
}

}  // namespace warpdiff
