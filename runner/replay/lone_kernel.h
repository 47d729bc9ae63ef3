#pragma once

#include <map>
#include <memory>

#include "runner/device/kernel_arguments.h"
#include "runner/replay/nvcc_builds.h"

namespace warpdiff {

// One kernel of a file, launched by warpdiff and compared by its output buffers. NVRTC builds it, or else nvcc.
class LoneKernel : public FileSubject {
 public:
  // `launch` has the file's launch comment worked in. Throws InputError.
  LoneKernel(const std::filesystem::path& file, const LaunchFlags& launch, const FileFlags& flags, FileKind kind,
             Harness& harness);

  std::vector<FileRun> compile(std::span<const Build> builds) override;
  FileRun run(const Build& build) override;
  void start_afresh() override;
  [[nodiscard]] std::optional<Difference> difference(const FileRun& first, std::string_view first_name,
                                                     const FileRun& second,
                                                     std::string_view second_name) const override;
  Command command_for(const Build& build) override;
  Explanation explain(const Failure& failure, const Build& build,
                      const std::function<Verdict(const BuildMode&)>& verdict_in) override;
  [[nodiscard]] const Testbed& testbed() const override { return harness_->testbed(); }
  [[nodiscard]] FileKind kind() const override { return by_nvcc_ ? FileKind::kNvccKernel : FileKind::kKernel; }
  [[nodiscard]] std::chrono::milliseconds time_limit() const override { return time_limit_; }

 private:
  [[nodiscard]] CompileRequest request_for(const Build& build) const;
  const CompileResult& result(const Build& build);
  std::vector<Launch> launches_for(const CompileResult& compiled);

  Harness* harness_;
  std::unique_ptr<Harness> fresh_harness_;
  CompileRequest request_;
  std::map<std::string, CompileResult> by_nvrtc_;  // By label.
  std::unique_ptr<NvccBuilds> by_nvcc_;
  std::string kernel_;
  KernelCall call_;
  std::chrono::milliseconds time_limit_;
  std::optional<TemporaryFolder> scratch_;
};

}  // namespace warpdiff
