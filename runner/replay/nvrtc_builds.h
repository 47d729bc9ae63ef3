#pragma once

#include "runner/replay/file_builds.h"

namespace warpdiff {

// Where the toolkit lacks one of CUDA's headers, it takes the headers of the nearest toolkit that has it. MachineError
// if none does.
class NvrtcBuilds : public FileBuilds {
 public:
  // `kernel` is the name that the user gave, if any.
  NvrtcBuilds(std::filesystem::path file, const std::string& kernel, const FileFlags& flags, const Toolkit& toolkit);

  Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                      Harness& harness) override;

 private:
  std::vector<CompileResult> make(std::span<const Build> builds, Harness& harness) override;
  CompileResult make_one(const Build& build, Harness& harness);
  void borrow_headers(const std::string& missing, const Build& build, Harness& harness);
  [[nodiscard]] CompileRequest request_for(const Build& build, const std::vector<std::filesystem::path>& headers) const;

  std::filesystem::path file_;
  UserFlags flags_;
  std::vector<std::string> name_expressions_;
  std::vector<std::filesystem::path> headers_;
  bool has_borrowed_ = false;
};

}  // namespace warpdiff
