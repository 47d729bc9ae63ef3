#pragma once

#include "runner/replay/nvcc_builds.h"
#include "runner/replay/unsteady_text.h"

namespace warpdiff {

// A file with a main: built by nvcc, run in a scratch folder, and compared by what it prints and by its exit status.
class WholeProgram : public FileSubject {
 public:
  // MachineError if the toolkit has no nvcc.
  WholeProgram(const std::filesystem::path& file, const FileFlags& flags, Harness& harness);

  [[nodiscard]] bool has_more_device_code() const { return builds_.nvcc().has_more_device_code(); }

  // What is added to it is not compared from then on.
  UnsteadyText& unsteady_text() { return unsteady_; }
  // From now on, every build is told the most cautious of what these runs were told about their registers, occupancy
  // and sizes. False if they were all told the same.
  bool answer_alike(std::span<const FileRun> runs);

  std::vector<FileRun> compile(std::span<const Build> builds) override { return builds_.compile(builds, harness_); }
  const CompileResult& code(const Build& build) override { return builds_.result(build, harness_); }
  FileRun run(const Build& build) override;
  void start_afresh() override;
  [[nodiscard]] std::optional<Difference> difference(const FileRun& first, std::string_view first_name,
                                                     const FileRun& second,
                                                     std::string_view second_name) const override;
  Command command_for(const Build& build) override;
  Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in) override {
    return builds_.explain(failure, build, verdict_in, harness_);
  }
  [[nodiscard]] std::string notes() const override { return unsteady_.describe(); }
  [[nodiscard]] const Testbed& testbed() const override { return testbed_; }

 private:
  FileFlags flags_;
  Harness& harness_;
  Testbed testbed_;
  NvccBuilds builds_;
  UnsteadyText unsteady_;
  std::map<std::string, int64_t> answers_;
};

}  // namespace warpdiff
