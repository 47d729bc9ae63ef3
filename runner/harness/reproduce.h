#pragma once

#include <vector>

#include "corpus/store/finding_folder.h"
#include "reports/bug_report.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

inline constexpr const char* kNvccReproducer = "repro.cu";
inline constexpr const char* kNvrtcReproducer = "repro_nvrtc.cpp";
inline constexpr const char* kPtxReproducer = "kernel.ptx";
inline constexpr const char* kCubinReproducer = "repro_cubin.cpp";

// Those that suit the finding's build. `ptx` is what its ptxas was given.
FileSet reproducer_files(const Dossier& finding, const Outputs& expected, const std::string& ptx,
                         const Testbed& testbed);

// Builds and runs the reproducers among `files` in a scratch folder, until one shows the bug.
std::vector<Reproduction> reproduce(const Dossier& finding, const FileSet& files, const Testbed& testbed);

}  // namespace warpdiff
