#pragma once

#include "runner/replay/user_file.h"

namespace warpdiff {

// Whether the compiler or the file is at fault. The compiler is blamed only for a failure that repeats, and that no
// sanitizer, fused multiply-add, occupancy or mistake in inline asm explains. Throws InputError and MachineError.
// Afterwards the file's launch leaves nothing open, if it has run.
Replay inquire(FileSubject& subject, UserFile& file);

}  // namespace warpdiff
