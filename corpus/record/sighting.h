#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "corpus/failure.h"
#include "corpus/record/dedup_evidence.h"
#include "generator/ir/target.h"

namespace warpdiff {

// Where something was built and run.
struct Setting {
  std::string toolkit;
  Arch arch;
  std::string gpu;  // Empty, like the driver, if nothing was executed.
  std::string driver;
  std::string release = {};  // The toolkit's exact version, such as "13.0.88", if it is known.

  [[nodiscard]] const std::string& exact_toolkit() const { return release.empty() ? toolkit : release; }

  [[nodiscard]] bool builds_like(const Setting& other) const { return toolkit == other.toolkit && arch == other.arch; }
};

// "NVRTC 13.0 for sm_90 on NVIDIA H100".
std::string describe(const Setting& setting);
// Of two versions such as "12.9" and "13.0".
bool is_older(const std::string& toolkit, const std::string& other);

// What one case did in one setting, in the build that it was found in.
struct Sighting {
  std::string case_id;
  Setting setting;
  Outcome outcome;
  int64_t time = 0;  // Microseconds since 1970. Of a case's sightings in one setting, the latest decides.
  std::shared_ptr<const DedupEvidence> evidence = {};  // If it was studied, and not merely tried.
};

int64_t microseconds_now();

}  // namespace warpdiff
