#pragma once

#include <map>

#include "runner/replay/file_subject.h"

namespace warpdiff {

FileRun run_of(const Build& build, const CompileResult& compiled);

// The builds of a file that nvcc has made. Each takes seconds, so they are made once, and several at a time.
class NvccBuilds {
 public:
  using Goal = CompileResult (Nvcc::*)(const Build&) const;

  NvccBuilds(const std::filesystem::path& file, const FileFlags& flags, const Testbed& testbed, Goal goal);

  std::vector<FileRun> compile(std::span<const Build> builds);
  const CompileResult& result(const Build& build);
  void forget_failures();
  Explanation explain(const Failure& failure, const Build& build,
                      const std::function<Verdict(const BuildMode&)>& verdict_in);

  [[nodiscard]] const Nvcc& nvcc() const { return nvcc_; }

 private:
  Nvcc nvcc_;
  Goal goal_;
  Testbed testbed_;
  size_t jobs_;
  std::map<std::string, CompileResult> results_;  // By label.
};

}  // namespace warpdiff
