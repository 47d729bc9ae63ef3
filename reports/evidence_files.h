#pragma once

#include <filesystem>

#include "corpus/store/finding_folder.h"
#include "reports/bug_report.h"

namespace warpdiff {

// evidence.json, workaround.cu, and the listings as failing.ptx, failing.sass, passing.ptx and passing.sass.
FileSet evidence_files(const Evidence& evidence);

// The evidence in a finding's folder, with tidied listings and no reproductions. A finding from before evidence.json
// gives what its report.md holds: its values as a log, and the failing build's listing, unnamed. Throws InputError.
Evidence read_evidence(const std::filesystem::path& folder);

}  // namespace warpdiff
