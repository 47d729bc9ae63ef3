#pragma once

#include "runner/replay/file_subject.h"

namespace warpdiff {

struct Inquiry {
  std::vector<Build> builds;  // The first stands in for the interpreter that a .cu file lacks.
  bool is_trusted = false;    // The interpreter has shown the code to be defined, as it has a finding's.
  bool is_quick = false;      // See FileFlags.
  bool has_fast_math = false;
};

// Whether the compiler or the file is at fault. The compiler is blamed only for a failure that repeats, that
// compute-sanitizer does not explain, and that --fmad=false does not cure. Throws InputError and MachineError.
Replay inquire(FileSubject& subject, const Inquiry& inquiry);

}  // namespace warpdiff
