#pragma once

#include "runner/replay/file_builds.h"

namespace warpdiff {

// Each takes seconds, so several are made at a time.
class NvccBuilds : public FileBuilds {
 public:
  using Goal = CompileResult (Nvcc::*)(const Build&) const;

  NvccBuilds(const std::filesystem::path& file, const FileFlags& flags, const Testbed& testbed, Goal goal);

  Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                      Harness& harness) override;

  [[nodiscard]] const Nvcc& nvcc() const { return nvcc_; }

 private:
  std::vector<CompileResult> make(std::span<const Build> builds, Harness& harness) override;

  Nvcc nvcc_;
  Goal goal_;
  size_t jobs_;
};

}  // namespace warpdiff
