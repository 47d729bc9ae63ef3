#pragma once

#include <vector>

#include "runner/compile/toolkit.h"
#include "runner/compile/user_flags.h"

namespace warpdiff {

// An architecture that a user's flags or PTX ask for.
struct AskedTarget {
  Arch arch;
  bool keeps_ptx = false;  // So that it also runs on later GPUs.

  [[nodiscard]] bool can_be_assembled_for(Arch later) const;
  bool operator==(const AskedTarget&) const = default;
};

// What -arch, -code and -gencode ask for, oldest first. `native` is what -arch=native means. Throws InputError.
std::vector<AskedTarget> targets_asked_for(const UserFlags& flags, const Toolkit& toolkit, Arch native);

// Whether a GPU runs code that was assembled for `arch`.
bool runs_on(Arch arch, int gpu_arch);

}  // namespace warpdiff
