#pragma once

#include <optional>

namespace warpdiff {

// Call first in main. If this process was started as a worker, serves its supervisor and gives the exit status.
std::optional<int> run_as_worker(int argc, char** argv);

}  // namespace warpdiff
