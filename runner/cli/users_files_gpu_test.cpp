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

  static JsonRun expect(const std::string& file, const std::string& verdict, const std::string& words,
                        std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"replay", "runner/testdata/" + file});
    JsonRun run(arguments);
    SCOPED_TRACE(run.output + run.errors);
    EXPECT_EQ(run["verdict"], verdict);
    EXPECT_THAT(run["title"].get<std::string>(), HasSubstr(words));
    // A sanitizer that is there must also have worked.
    EXPECT_THAT(run.output, testing::Not(HasSubstr("could not check")));
    return run;
  }
};

class UsersBugsGpu : public UsersFilesGpu {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    SKIP_UNLESS_NVRTC_13_0();
    if (test_gpus().gpus.front().arch != 90) GTEST_SKIP() << "needs sm_90";
    UsersFilesGpu::SetUp();
  }
};

TEST_F(UsersBugsGpu, KnownKernelsArePlacedAndNamed) {
  for (const auto& [name, id] :
       {std::pair("min3_negated", "02bd5c16"), {"mul24_square_shift", "ff357e0e"}, {"mulhi_sub_shift", "cc0beb1b"}}) {
    const JsonRun run = expect(std::string("known-bugs/") + name + ".cu", "mismatch", "wrong result in O3");
    EXPECT_THAT(run["source_line"].get<std::string>(), testing::EndsWith(".cu:5"));
    EXPECT_EQ(run["known_as"], std::string("mismatch-") + id) << run.output;
  }
  EXPECT_EQ(expect("user-files/cp_async_policy.cu", "fault", "ptxas")["known_as"], "fault-8bd095b4");
}

TEST_F(UsersBugsGpu, PtxOfAKnownBugIsNamedAndReduced) {
  ScratchFolder scratch;
  const std::string ptx = scratch / "min3.ptx";
  run_program(
      {*test_toolkit().tool("nvcc"), "-arch=sm_90", "-ptx", "runner/testdata/known-bugs/min3_negated.cu", "-o", ptx},
      ".", std::chrono::minutes(1));
  const JsonRun run({"reduce", ptx, "-o", scratch / "out"});
  EXPECT_EQ(run["known_as"], "mismatch-02bd5c16") << run.output;
  EXPECT_LT(std::ranges::count(file_text(scratch / "out/reduced.ptx"), '\n'), 30);
  EXPECT_EQ(JsonRun({"replay", scratch / "out/reduced.ptx"})["verdict"], "mismatch");
}

TEST_F(UsersBugsGpu, ABarrierThatTheDebugBuildLosesIsNoRaceOfTheSource) {
  if (!has_sanitizer()) GTEST_SKIP() << "needs compute-sanitizer";
  const JsonRun run = expect("user-files/group_sync_rounds.cu", "mismatch", "debug build: wrong result in G");
  EXPECT_THAT(run["details"].get<std::string>(), HasSubstr("racecheck claims an error in build G"));
}

TEST_F(UsersBugsGpu, ACarryAcrossAsmStatementsIsTheUsersMistake) {
  expect("user-files/user_carry_flag.cu", "invalid", "the carry does not survive between asm statements");
}

TEST_F(UsersBugsGpu, PtxOfOtherCompilersAgrees) {
  expect("user-files/mma_swizzle.ptx", "agree", "the same result");
  expect("user-files/triton_add.ptx", "agree", "the same result", {"--grid=4", "--arg=i32=4096"});
  expect("user-files/triton_softmax.ptx", "agree", "the same result", {"--grid=8", "--arg=i32=512", "--arg=i32=500"});
  expect("user-files/triton_product.ptx", "agree", "the same result",
         {"--grid=4,4", "--arg=i32=256", "--arg=i32=256", "--arg=i32=256"});
}

TEST_F(UsersFilesGpu, OccupancyAndLtoAreNoFindings) {
  expect("user-files/occupancy_grid.cu", "agree", "");
  expect("user-files/split_wide_product.cu", "agree", "the same result",
         {"--flag=-dlto", "--flag=runner/testdata/user-files/split_wide_product_part.cu"});
}

TEST_F(UsersBugsGpu, AProgramAroundAKnownBugIsAMismatchInPtxas) {
  const JsonRun run = expect("programs/min3_program.cu", "mismatch", "ptxas: wrong result in O3");
  EXPECT_THAT(run["source_line"].get<std::string>(), testing::EndsWith("min3_negated.cu:5"));
  EXPECT_EQ(run["known_as"], "mismatch-02bd5c16");
}

TEST_F(UsersFilesGpu, ARaceIsBlamedOnTheProgram) {
  if (!has_sanitizer()) GTEST_SKIP() << "needs compute-sanitizer";
  expect("programs/shared_race.cu", "invalid", "Race reported");
  expect("programs/shared_race.cu", "invalid", "Race reported",
         {"--block", "128", "--grid", "1", "--arg", "out:i32:128"});
}

TEST_F(UsersFilesGpu, AMisalignedCastIsBlamedOnTheProgram) {
  expect("programs/misaligned_cast.cu", "invalid", has_sanitizer() ? "memcheck claims" : "isaligned");
}

TEST_F(UsersFilesGpu, AFloatSumIsExplainedAsContraction) {
  expect("programs/contracted_sum.cu", "agree", "contraction");
}

}  // namespace
}  // namespace warpdiff
