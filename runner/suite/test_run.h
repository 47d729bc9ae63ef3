#pragma once

#include <filesystem>

#include "corpus/mine/suite_folder.h"
#include "reports/suite/results.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Replay builds through NVRTC, and CTest through what a file's "Compiler:" line names.
enum class Through : uint8_t { kNvrtc, kNamedCompiler };

// Runs some files of one test, up to the first that does not pass.
TestResult run_files(std::span<const std::filesystem::path> files, bool is_listed, Through through, Harness& harness);

// Builds a suite's test through NVRTC as its file and those of its cases now stand, and runs it if it is more than a
// compile. A failure that is not among the expected ones is confirmed in fresh processes.
TestResult run_test(const std::filesystem::path& file, const Names& expected_failures, Harness& harness);

}  // namespace warpdiff
