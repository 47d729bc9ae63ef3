#pragma once

#include <vector>

#include "corpus/store/finding_folder.h"
#include "reports/bug_report.h"
#include "runner/harness/testbed.h"

namespace warpdiff {

inline constexpr const char* kNvccReproducer = "repro.cu";
inline constexpr const char* kNvrtcReproducer = "repro_nvrtc.cpp";

// Builds and runs the reproducers among `files` in a scratch folder, until one shows the bug.
std::vector<Reproduction> reproduce(const Dossier& finding, const FileSet& files, const Testbed& testbed);

}  // namespace warpdiff
