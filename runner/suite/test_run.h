#pragma once

#include <filesystem>

#include "corpus/mine/suite_folder.h"
#include "reports/suite/results.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Builds a suite's test through NVRTC as its file and those of its cases now stand, and runs it if it is more than a
// compile. A failure that is not among the expected ones is confirmed in fresh processes.
TestResult run_test(const std::filesystem::path& file, const Names& expected_failures, Harness& harness);

}  // namespace warpdiff
