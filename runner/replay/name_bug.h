#pragma once

#include "runner/replay/locate.h"

namespace warpdiff {

// Adds to the result of a failing file where it fails, and the catalogued bug that it looks like. `failing` is the
// code of the build that fails.
void name_bug(Replay& result, const std::optional<FileCure>& cure, const CompileResult& failing, const UserFile& file);

}  // namespace warpdiff
