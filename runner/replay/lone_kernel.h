#pragma once

#include <memory>

#include "runner/device/kernel_call.h"
#include "runner/replay/file_builds.h"

namespace warpdiff {

// One kernel of a file, launched by warpdiff and compared by its output buffers.
class LoneKernel : public FileSubject {
 public:
  // `launch` has the file's launch comment worked in. Throws InputError.
  LoneKernel(std::unique_ptr<FileBuilds> builds, LaunchFlags launch, const FileFlags& flags, Harness& harness);

  // Works out what the flags leave open from that build's code, unless that has been done. Optimised code tells most.
  const KernelCall& settle_call(const Build& build);
  // The flags as they were given or, once that is done, in full.
  [[nodiscard]] const LaunchFlags& launch() const { return launch_; }
  [[nodiscard]] const std::string& symbol() const { return symbol_; }
  [[nodiscard]] const FileBuilds& builds() const { return *builds_; }

  std::vector<FileRun> compile(std::span<const Build> builds) override { return builds_->compile(builds, *harness_); }
  const CompileResult& code(const Build& build) override { return builds_->result(build, *harness_); }
  FileRun run(const Build& build) override;
  void start_afresh() override;
  [[nodiscard]] std::optional<Difference> difference(const FileRun& first, std::string_view first_name,
                                                     const FileRun& second,
                                                     std::string_view second_name) const override;
  Command command_for(const Build& build) override;
  Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in) override {
    return builds_->explain(failure, build, verdict_in, *harness_);
  }
  [[nodiscard]] std::string notes() const override { return builds_->notes() + launch_note_; }
  [[nodiscard]] const Testbed& testbed() const override { return harness_->testbed(); }

 private:
  std::string symbol_in(const Build& build);
  const std::vector<Launch>& launches_for(const Build& build);

  Harness* harness_;
  std::unique_ptr<Harness> fresh_harness_;
  std::unique_ptr<FileBuilds> builds_;
  LaunchFlags launch_;
  std::vector<std::string> command_line_;
  std::optional<KernelCall> call_;
  std::string symbol_;
  std::vector<Launch> launches_;
  std::string launch_note_;
  std::optional<TemporaryFolder> scratch_;
};

}  // namespace warpdiff
