#include "runner/replay/nvcc_builds.h"

#include <algorithm>
#include <future>

#include "runner/harness/explain.h"

namespace warpdiff {

NvccBuilds::NvccBuilds(const std::filesystem::path& file, const FileFlags& flags, const Testbed& testbed, Goal goal)
    : nvcc_(testbed.toolkit, testbed.arch, file, parse_user_flags(flags.compiler_flags)),
      goal_(goal),
      jobs_(flags.jobs) {}

std::vector<CompileResult> NvccBuilds::make(std::span<const Build> builds, Harness& /*harness*/) {
  std::vector<CompileResult> results;
  while (!builds.empty()) {
    const std::span now = builds.first(std::min(jobs_, builds.size()));
    nvcc_.use_threads(static_cast<int>(jobs_ / now.size()));
    std::vector<std::future<CompileResult>> running;
    for (const Build& build : now) running.push_back(std::async(std::launch::async, goal_, &nvcc_, build));
    for (auto& result : running) results.push_back(result.get());
    builds = builds.subspan(now.size());
  }
  return results;
}

Explanation NvccBuilds::explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                                Harness& harness) {
  std::vector<Build> builds;
  for (const BuildMode* mode : modes_to_try(failure, harness.testbed())) builds.push_back({mode, build.fuses});
  compile(builds, harness);
  Explanation explanation = try_other_modes(failure, harness.testbed(), verdict_in);
  if (!fails_to_compile(failure.outcome.verdict)) return explanation;
  // One program, cicc, holds both the device front end and the optimiser.
  const bool fails_everywhere = std::ranges::none_of(explanation.builds, is_pass, &BuildVerdict::verdict);
  const std::string& stage = result(build, harness).stage;
  explanation.stage = stage == "optimiser" && fails_everywhere ? "front end" : stage;
  return explanation;
}

}  // namespace warpdiff
