#pragma once

#include "runner/replay/nvcc_builds.h"

namespace warpdiff {

// A file with a main: built by nvcc, run in a scratch folder, and compared by what it prints and by its exit status.
class WholeProgram : public FileSubject {
 public:
  // MachineError if the toolkit has no nvcc.
  WholeProgram(const std::filesystem::path& file, const FileFlags& flags, const Testbed& testbed);

  bool lacks_main(const Build& build) { return warpdiff::lacks_main(builds_.result(build)); }

  std::vector<FileRun> compile(std::span<const Build> builds) override { return builds_.compile(builds); }
  FileRun run(const Build& build) override;
  void start_afresh() override;
  [[nodiscard]] std::optional<Difference> difference(const FileRun& first, std::string_view first_name,
                                                     const FileRun& second,
                                                     std::string_view second_name) const override;
  Command command_for(const Build& build) override;
  Explanation explain(const Failure& failure, const Build& build,
                      const std::function<Verdict(const BuildMode&)>& verdict_in) override {
    return builds_.explain(failure, build, verdict_in);
  }
  [[nodiscard]] const Testbed& testbed() const override { return testbed_; }
  [[nodiscard]] FileKind kind() const override { return FileKind::kProgram; }
  [[nodiscard]] std::chrono::milliseconds time_limit() const override;

 private:
  FileFlags flags_;
  Testbed testbed_;
  NvccBuilds builds_;
};

}  // namespace warpdiff
