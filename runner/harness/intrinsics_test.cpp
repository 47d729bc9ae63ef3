#include <fmt/format.h>
#include <gtest/gtest.h>

#include <future>

#include "generator/interp/interpret.h"
#include "generator/intrinsics/testing/row_cover.h"
#include "runner/harness/harness.h"
#include "runner/testing/known_bugs.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

std::vector<const Program*> module_of(std::span<const CoveringProgram> programs) {
  std::vector<const Program*> module;
  for (const CoveringProgram& one : programs) module.push_back(&one.program);
  return module;
}

// Each row is tried on the oldest of these that has it. A crash would be the compiler's fault, but a refusal is ours.
TEST(Intrinsics, EveryRowCompilesForTheTargetThatItNames) {
  std::set<const IntrinsicRow*> compiled;
  for (const Arch arch : {Arch(75), Arch(80), Arch(89), Arch(90), Arch(90, 'a'), Arch(100)}) {
    if (arch.number >= 100 && test_toolkit().version < 1208) continue;
    Harness harness({.toolkit = test_toolkit(), .arch = arch});
    std::vector<CoveringProgram> programs = programs_covering_intrinsics(harness.testbed().target());
    std::erase_if(programs, [&](const CoveringProgram& one) {
      const size_t known = compiled.size();
      for_each_intrinsic(one.program, [&](const Intrinsic& intrinsic) { compiled.insert(intrinsic.row); });
      return compiled.size() == known;
    });
    const std::vector<Observation> seen = harness.observe(module_of(programs), mode_named("ptxas-O0"));
    for (size_t index = 0; index < seen.size(); ++index) {
      EXPECT_NE(name_of(seen[index].outcome.verdict), "compiler-error") << programs[index].origin << '\n'
                                                                        << seen[index].log;
      EXPECT_NE(name_of(seen[index].outcome.verdict), "invalid") << programs[index].origin << '\n' << seen[index].log;
    }
  }
  EXPECT_GT(compiled.size(), all_intrinsics().size() * 3 / 4);
}

// A compiler may be wrong in one build. A wrong meaning shows in both.
void expect_right_in_some_build(std::span<const CoveringProgram> programs, const Testbed& testbed) {
  Harness harness(testbed.fresh());
  const std::vector<Observation> debug = harness.observe(module_of(programs), mode_named("G"));
  const std::vector<Observation> unoptimised = harness.observe(module_of(programs), mode_named("ptxas-O0"));
  for (size_t index = 0; index < programs.size(); ++index) {
    const Digest expected = digest_of(interpret(programs[index].program).outputs);
    const Outcome first = debug[index].against(expected);
    const Outcome second = unoptimised[index].against(expected);
    if (first.verdict == Verdict::kAgree && second.verdict == Verdict::kAgree) continue;
    const std::string report =
        fmt::format("{}: G {} {}, ptxas-O0 {} {}", programs[index].origin, name_of(first.verdict), first.signature,
                    name_of(second.verdict), second.signature);
    if (first.verdict != Verdict::kAgree && second.verdict != Verdict::kAgree) {
      ADD_FAILURE() << report;
    } else {
      fmt::print("{}\n", report);
    }
  }
}

TEST(IntrinsicsGpu, EveryRowAgreesWithTheInterpreter) {
  SKIP_WITHOUT_GPU();
  const Gpu& gpu = test_gpus().gpus.front();
  const Testbed testbed = {.toolkit = test_toolkit(), .arch = richest_arch(gpu), .gpu = gpu};
  std::vector<CoveringProgram> programs = programs_covering_intrinsics(testbed.target(), 2);
  const PatternSet workarounds = workarounds_for_debug_build();
  for (CoveringProgram& one : programs) workarounds.avoid(one.program);
  fmt::print("{} programs\n", programs.size());
  const size_t share = programs.size() / 8 + 1;
  std::vector<std::future<void>> parts;
  for (size_t first = 0; first < programs.size(); first += share) {
    parts.push_back(std::async(std::launch::async, expect_right_in_some_build,
                               std::span(programs).subspan(first, std::min(share, programs.size() - first)), testbed));
  }
  for (auto& part : parts) part.get();
}

}  // namespace
}  // namespace warpdiff
