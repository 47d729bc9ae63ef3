#pragma once

#include <optional>
#include <string>

#include "corpus/record/dedup_evidence.h"

namespace warpdiff {

// What a case's failing code has that a cured twin has not, or lacks that they all have. Instructions that most code
// holds are left out: they differ between any two kernels.
struct WrongInstructions {
  Labels emitted;                 // By the stage at fault: SASS for ptxas, otherwise PTX.
  Labels missing;                 // Likewise.
  Labels mistreated;              // PTX whose result is wrong whatever consumes it.
  Labels suspected;               // PTX that ptxas was given, and that a cure removes.
  Labels sources;                 // The uncommon PTX in the case.
  Labels made_from;               // Its kinds, whatever their widths.
  bool is_culprit_mixed = false;  // It has everyday PTX too, which may be what is at fault.
};

WrongInstructions wrong_instructions(const DedupEvidence& evidence);

// The PTX that one shows to be wrong in itself, if the other shows the same or is cured by losing it.
std::optional<std::string> same_mistreated_ptx(const WrongInstructions& one, const WrongInstructions& other);

// Those in both.

}  // namespace warpdiff
