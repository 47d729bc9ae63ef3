#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "generator/gen/generate.h"
#include "reports/suite/test_file.h"
#include "runner/testing/command.h"
#include "runner/testing/suites.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(SuiteGpu, TheBugsTestFailsAndEveryOtherPassesHoweverItIsBuilt) {
  SKIP_WITHOUT_GPU();
  SKIP_UNLESS_NVRTC_13_0();
  SKIP_WITHOUT_CMAKE_AND_NVCC();
  if (test_gpus().gpus.front().arch != 90) GTEST_SKIP() << "the bug is known for sm_90";
  const ScratchFolder scratch;
  const std::filesystem::path suite = scratch / "a suite";
  store_finding(scratch / "campaign", "bug", Verdict::kMismatch,
                read_program("runner/testdata/known-bugs/min3_negated.wd"));
  std::vector<Program> programs;
  for (const char* features :
       {"+tables", "+dynamic-shared", "+recursion", "+struct-parameters", "+warp", "+child-launches"}) {
    programs.push_back(generate(programs.size(), generation_options("", features)).program);
  }
  store_corpus(scratch / "campaign", programs);
  const JsonRun mined({"mine", scratch / "campaign", "-o", suite, "--effort=0"});
  ASSERT_GE(mined["passing_tests"], 4) << mined.errors;

  for (const nlohmann::json& line : JsonRun({"replay", suite}).lines) {
    EXPECT_EQ(line.at("result"), line.at("test") == "bug" ? "known failure" : "passed") << line;
  }
  build_suite(suite, scratch / "build", "-DEXPECT_FAILURES=OFF");
  EXPECT_THAT(run_ctest(scratch / "build").output, AllOf(HasSubstr(" 1 tests failed"), HasSubstr("bug (Failed)"),
                                                         HasSubstr(": expected "), Not(HasSubstr("Skipped"))));

  for (const auto& test : {entries_of(suite / "tests").front(), entries_of(suite / "tests").back()}) {
    const std::chrono::minutes limit(2);
    std::vector<std::string> command = {*test_toolkit().tool("nvcc"), "-arch=sm_90", test};
    std::ranges::copy(read_test(file_text(test), test).settings.flags, std::back_inserter(command));
    const ProgramResult built = run_program(command, scratch.path(), limit);
    ASSERT_TRUE(built.succeeded()) << built.output;
    EXPECT_EQ(run_program({scratch / "a.out"}, scratch.path(), limit).exit_status, test.stem() == "bug" ? 1 : 0)
        << test;
  }
}

}  // namespace
}  // namespace warpdiff
