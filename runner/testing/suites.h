#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/announcement.h"
#include "runner/process/run_program.h"

// Campaigns to mine, and a suite's own way of running.
namespace warpdiff {

// As if found with the test toolkit for sm_90, in O3.
void store_finding(const std::filesystem::path& campaign, const std::string& id, Verdict verdict,
                   const Program& program, const std::string& shown_by = "repro.cu");
// A further case of that finding's bug, or its own again, with what toolkits were seen to make of it, in this order.
void store_case(const std::filesystem::path& campaign, const std::string& id, const Case& content,
                const std::vector<std::pair<std::string, Verdict>>& seen);
// With their real compiler features.
void store_corpus(const std::filesystem::path& campaign, std::span<const Program> programs);

// Configures and builds with the test toolkit. Returns the log, or throws with it.
std::string build_suite(const std::filesystem::path& suite, const std::filesystem::path& build,
                        const std::string& option);
ProgramResult run_ctest(const std::filesystem::path& build);

}  // namespace warpdiff

#define SKIP_WITHOUT_CMAKE_AND_NVCC()                                                 \
  if (!::warpdiff::find_on_path("ctest") || !::warpdiff::test_toolkit().tool("nvcc")) \
  GTEST_SKIP() << "needs CMake and nvcc"
