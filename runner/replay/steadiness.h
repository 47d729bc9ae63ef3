#pragma once

#include "runner/replay/patient_runner.h"

namespace warpdiff {

// Runs each build again; twice, and in fresh processes, if the builds `differ`. What a whole program prints differently
// each time is left out from then on. Gives the verdict `flaky` if more than that changes.
std::optional<Replay> unsteadiness_of(FileSubject& subject, PatientRunner& runner, std::span<const FileRun> runs,
                                      const FileRun& plainest, bool differ);

// For a difference between runs that accuses nobody.
Replay flaky(const FileSubject& subject, const std::string& title, const std::string& difference);

}  // namespace warpdiff
