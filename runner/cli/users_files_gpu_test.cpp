#include <gmock/gmock.h>

#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

class UsersFilesGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    if (!test_toolkit().tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  }

  static bool has_sanitizer() { return test_toolkit().tool("compute-sanitizer") || find_on_path("compute-sanitizer"); }

  static void expect(const std::string& file, const std::string& verdict, const std::string& words,
                     std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"replay", "runner/testdata/programs/" + file});
    const JsonRun run(arguments);
    SCOPED_TRACE(run.output + run.errors);
    ASSERT_EQ(run.lines.size(), 1);
    EXPECT_EQ(run["verdict"], verdict);
    EXPECT_THAT(run["title"].get<std::string>(), HasSubstr(words));
    // A sanitizer that is there must also have worked.
    EXPECT_THAT(run.output, testing::Not(HasSubstr("could not check")));
  }
};

TEST_F(UsersFilesGpu, AProgramAroundAKnownBugIsAMismatchInPtxas) {
  SKIP_UNLESS_NVRTC_13_0();
  if (test_gpus().gpus.front().arch != 90) GTEST_SKIP() << "needs sm_90";
  expect("min3_program.cu", "mismatch", "ptxas: wrong result in O3");
}

TEST_F(UsersFilesGpu, ARaceIsBlamedOnTheProgram) {
  if (!has_sanitizer()) GTEST_SKIP() << "needs compute-sanitizer";
  expect("shared_race.cu", "invalid", "Race reported");
  expect("shared_race.cu", "invalid", "Race reported", {"--block", "128", "--grid", "1", "--arg", "out:i32:128"});
}

TEST_F(UsersFilesGpu, AMisalignedCastIsBlamedOnTheProgram) {
  expect("misaligned_cast.cu", "invalid", has_sanitizer() ? "memcheck finds" : "isaligned");
}

TEST_F(UsersFilesGpu, AFloatSumIsExplainedAsContraction) { expect("contracted_sum.cu", "agree", "contraction"); }

}  // namespace
}  // namespace warpdiff
