#pragma once

#include "runner/replay/judge_file.h"

namespace warpdiff {

// Shrinks a PTX file that shows a bug until it is done, out of time or interrupted, and writes original.ptx and
// reduced.ptx, with its launch in a comment, to `output`. Gives a line on how far it got.
std::string reduce_ptx_file(const JudgedFile& judged, const std::filesystem::path& output,
                            std::optional<double> seconds);

}  // namespace warpdiff
