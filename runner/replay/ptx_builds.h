#pragma once

#include "runner/ptx/listing.h"
#include "runner/replay/file_builds.h"

namespace warpdiff {

inline constexpr const char* kPlainPtxBuild = "ptxas-O0";

// InputError unless the text is PTX.
PtxHeader ptx_header_of(std::string_view ptx);

// Whether the build differs from others only in how ptxas is called.
bool is_ptxas_build(const BuildMode& mode);

// What the toolkit's ptxas makes of a PTX file: the program if there is one, else the one inside NVRTC.
class PtxBuilds : public FileBuilds {
 public:
  // InputError for a flag that means nothing to ptxas.
  PtxBuilds(const std::filesystem::path& file, const FileFlags& flags, Harness& harness);

  Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                      Harness& harness) override;
  // For a failure: MachineError if the PTX is newer than the assembler, which then never had to get it right.
  void require_own_version(const std::string& evidence) const;

 private:
  std::vector<CompileResult> make(std::span<const Build> builds, Harness& harness) override;

  std::string ptx_;
  std::vector<std::string> flags_;
  std::string too_new_;
};

}  // namespace warpdiff
