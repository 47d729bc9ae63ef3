#include "runner/replay/file_builds.h"

#include <algorithm>

namespace warpdiff {

FileRun run_of(const Build& build, const CompileResult& compiled) {
  Observation seen = observation_of(compiled);
  return {build, std::move(seen.outcome), seen.refusal, std::move(seen.log)};
}

std::vector<FileRun> FileBuilds::compile(std::span<const Build> builds, Harness& harness) {
  std::vector<Build> missing;
  std::ranges::remove_copy_if(builds, std::back_inserter(missing),
                              [&](const Build& build) { return results_.contains(build.label()); });
  std::vector<CompileResult> made = make(missing, harness);
  for (size_t index = 0; index < missing.size(); ++index) results_[missing[index].label()] = std::move(made[index]);
  std::vector<FileRun> runs;
  for (const Build& build : builds) runs.push_back(run_of(build, results_.at(build.label())));
  return runs;
}

const CompileResult& FileBuilds::result(const Build& build, Harness& harness) {
  compile({&build, 1}, harness);
  return results_.at(build.label());
}

void FileBuilds::forget_failures() {
  std::erase_if(results_, [](const decltype(results_)::value_type& entry) {
    return entry.second.status != CompileResult::kCompiled;
  });
}

}  // namespace warpdiff
