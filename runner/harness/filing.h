#pragma once

#include <filesystem>

#include "corpus/record/announcement.h"
#include "corpus/record/ledger.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Writes a finding's folder. Its reproducers are built and run first, so that the report
// says only what was seen.
void file_finding(Dossier finding, const Ledger& bug, Harness& harness, const std::filesystem::path& folder);

}  // namespace warpdiff
