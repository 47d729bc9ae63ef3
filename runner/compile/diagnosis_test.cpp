#include "runner/compile/diagnosis.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

std::string summary_of(std::string_view log) {
  constexpr std::array kCauses = {"source", "compiler", "memory"};
  const auto [cause, stage, signature, has_aborted] = diagnose(log);
  return fmt::format("{} | {} | {}", kCauses.at(static_cast<size_t>(cause)), stage, signature);
}

// Each file is the expected summary on one line, then a log as NVRTC wrote it.
TEST(Diagnosis, ReadsRealLogs) {
  int logs = 0;
  for (const auto& entry : std::filesystem::directory_iterator("runner/compile/testdata/logs")) {
    const std::string text = file_text(entry.path());
    const size_t line_end = text.find('\n');
    EXPECT_EQ(summary_of(text.substr(line_end + 1)), text.substr(0, line_end)) << entry.path();
    ++logs;
  }
  EXPECT_GT(logs, 0);
}

TEST(Diagnosis, AccusesTheCompilerOnlyWhereItConfesses) {
  EXPECT_EQ(summary_of("ptxas fatal   : (C7907) Internal compiler error."),
            "compiler | ptxas | ptxas fatal: (C7907) Internal compiler error.");
  EXPECT_EQ(summary_of("a.cu(7): internal error: assertion failed at: \"il.c\", line 52 in copy_node"),
            "compiler | front end | internal error: assertion failed at: NAME, line N in NAME");
  EXPECT_EQ(summary_of("a.cu(7): error: identifier \"assertion\" is undefined"),
            "source | front end | error: identifier NAME is undefined");
  EXPECT_EQ(diagnose("a.cu(7): catastrophic error: out of memory").cause, Diagnosis::Cause::kMemory);
}

TEST(Diagnosis, TellsFailuresWithoutAPlaceApartByTheirWords) {
  EXPECT_EQ(summary_of(" Error: unsupported operation\n"), "compiler |  | Error: unsupported operation");
  EXPECT_EQ(summary_of("\nGave up on node 12\n"), "compiler |  | Gave up on node N");
  EXPECT_FALSE(diagnose(" Error: unsupported operation\n").has_aborted);
}

TEST(Diagnosis, IgnoresRegistersAndLines) {
  EXPECT_EQ(summary_of("ptxas application ptx input, line 31; error   : Unknown symbol %rd12 in k_3"),
            summary_of("ptxas application ptx input, line 907; error   : Unknown symbol %r4 in k_17"));
}

}  // namespace
}  // namespace warpdiff
