#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "runner/testing/machine.h"

namespace warpdiff {

// A run of the built program with --json.
struct JsonRun : ProgramResult {
  std::vector<nlohmann::json> lines;

  explicit JsonRun(std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    static_cast<ProgramResult&>(*this) = run_warpdiff(std::move(arguments));
    std::istringstream text(output);
    for (std::string line; std::getline(text, line);) lines.push_back(nlohmann::json::parse(line));
  }

  // Of the first line.
  const nlohmann::json& operator[](const char* key) const { return lines.at(0).at(key); }
};

}  // namespace warpdiff

// The known bugs are those of this one toolkit.
#define SKIP_UNLESS_NVRTC_13_0() \
  if (::warpdiff::test_toolkit().version != 1300) GTEST_SKIP() << "needs NVRTC 13.0"
