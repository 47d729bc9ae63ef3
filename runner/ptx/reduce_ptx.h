#pragma once

#include "runner/ptx/simplifications.h"

namespace warpdiff {

struct PtxTest {
  std::function<bool(const PtxCandidate&)> still_fails;
  // Slower: it also repeats, and no sanitizer objects. Asked after a risky step, and at the end.
  std::function<bool(const PtxCandidate&)> is_sound;
  std::function<bool()> should_stop;
};

// The smallest that still fails. No candidate reads a register before writing it, unless the original does so too.
PtxCandidate reduce_ptx(PtxListing listing, const std::optional<PtxRun>& run, const PtxTest& test);

}  // namespace warpdiff
