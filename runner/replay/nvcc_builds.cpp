#include "runner/replay/nvcc_builds.h"

#include <algorithm>
#include <future>

#include "runner/harness/explain.h"

namespace warpdiff {

FileRun run_of(const Build& build, const CompileResult& compiled) {
  Observation seen = observation_of(compiled);
  return {build, std::move(seen.outcome), seen.refusal, std::move(seen.log)};
}

NvccBuilds::NvccBuilds(const std::filesystem::path& file, const FileFlags& flags, const Testbed& testbed, Goal goal)
    : nvcc_(testbed.toolkit, testbed.arch, file, parse_user_flags(flags.compiler_flags)),
      goal_(goal),
      testbed_(testbed),
      jobs_(flags.jobs) {}

std::vector<FileRun> NvccBuilds::compile(std::span<const Build> builds) {
  std::map<std::string, std::future<CompileResult>> running;
  const auto collect = [&] {
    for (auto& [label, result] : running) results_[label] = result.get();
    running.clear();
  };
  for (const Build& build : builds) {
    if (results_.contains(build.label())) continue;
    running[build.label()] = std::async(std::launch::async, goal_, &nvcc_, build);
    if (running.size() == jobs_) collect();
  }
  collect();
  std::vector<FileRun> runs;
  for (const Build& build : builds) runs.push_back(run_of(build, results_.at(build.label())));
  return runs;
}

const CompileResult& NvccBuilds::result(const Build& build) {
  compile({&build, 1});
  return results_.at(build.label());
}

void NvccBuilds::forget_failures() {
  std::erase_if(results_, [](const decltype(results_)::value_type& entry) {
    return entry.second.status != CompileResult::kCompiled;
  });
}

Explanation NvccBuilds::explain(const Failure& failure, const Build& build,
                                const std::function<Verdict(const BuildMode&)>& verdict_in) {
  std::vector<Build> builds;
  for (const BuildMode* mode : modes_to_try(failure, testbed_)) builds.push_back({mode, build.fuses});
  compile(builds);
  Explanation explanation = try_other_modes(failure, testbed_, verdict_in);
  if (!fails_to_compile(failure.outcome.verdict)) return explanation;
  // One program, cicc, holds both the device front end and the optimiser.
  const bool fails_everywhere = std::ranges::none_of(explanation.builds, is_pass, &BuildVerdict::verdict);
  const std::string& stage = result(build).stage;
  explanation.stage = stage == "optimiser" && fails_everywhere ? "front end" : stage;
  return explanation;
}

}  // namespace warpdiff
