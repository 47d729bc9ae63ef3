#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

constexpr const char* kTritonAdd = "runner/testdata/user-files/triton_add.ptx";

std::string doubling_ptx(const char* version = "7.0", const char* target = "sm_80", const char* more = "") {
  return fmt::format(R"(.version {}
.target {}
.address_size 64
.visible .entry twice(.param .u64 in, .param .u64 out) {{
  .reg .b32 %r<3>; .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [in]; ld.param.u64 %rd2, [out];
  ld.global.u32 %r1, [%rd1];
  add.u32 %r2, %r1, %r1; {}
  st.global.u32 [%rd2], %r2;
  ret;
}}
)",
                     version, target, more);
}

// Through the ptxas inside NVRTC, and through the program.
class PtxFiles : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam() && !test_toolkit().ptxas()) GTEST_SKIP() << "needs ptxas";
  }

  JsonRun replay(const std::string& ptx, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"replay", scratch_.write("a \"b\".PTX", ptx), "--toolkit",
                                         GetParam() ? test_toolkit().ptxas().value() : FakeNvrtc::library()});
    return JsonRun(arguments);
  }

  ScratchFolder scratch_;
  FakeNvrtc compiler_{""};
  FakeGpu gpu_;
};

INSTANTIATE_TEST_SUITE_P(Assembler, PtxFiles, testing::Bool());

TEST_P(PtxFiles, RunWhateverTheirVersionTargetAndLineEnds) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : doubling_ptx("6.0", "sm_60")) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string& ptx :
       {saved + '\0', doubling_ptx("8.0", "sm_90a"), doubling_ptx("7.8", "sm_90, debug"), doubling_ptx("29.1")}) {
    const JsonRun run = replay(ptx, {"--quick"});
    EXPECT_EQ(run["verdict"], "agree") << ptx << run.errors;
  }
  if (!test_toolkit().supports(100)) return;
  const JsonRun other = replay(doubling_ptx("8.6", "sm_100a"));
  EXPECT_EQ(other["verdict"], "compiled");
  EXPECT_THAT(other["details"].get<std::string>(), HasSubstr("for sm_100a, which the GPU cannot run"));
}

TEST_P(PtxFiles, AnErrorIsGivenWithItsOwnLine) {
  const JsonRun run = replay(doubling_ptx("7.0", "sm_80", "nonsense;"));
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("line 8; error"));
  EXPECT_THAT(replay("__global__ void k() {}").errors, HasSubstr("it is not PTX"));
}

TEST_P(PtxFiles, OneThatIsTooNewAccusesNobody) {
  const JsonRun run = replay(doubling_ptx("29.1", "sm_80", "of_a_later_release;"));
  EXPECT_EQ(run.exit_status, 3);
  EXPECT_THAT(run.errors, HasSubstr("give a newer --toolkit"));
}

TEST_P(PtxFiles, TheCommandThatIsShownWorks) {
  const JsonRun asking = replay(file_text(kTritonAdd), {"--quick"});
  EXPECT_EQ(asking.exit_status, 2);
  const ProgramResult run = run_program({"sh", "-c", asking["details"]}, ".", std::chrono::minutes(1));
  EXPECT_THAT(run.output, HasSubstr(R"("verdict":"agree")")) << asking.errors;
}

TEST_P(PtxFiles, FlagsReachPtxasOrAreNamed) {
  EXPECT_THAT(replay(doubling_ptx(), {"-Xptxas=--no-such-flag"}).errors, HasSubstr("no-such-flag"));
  EXPECT_THAT(replay(doubling_ptx(), {"--flag=-dlto"}).errors, HasSubstr("-dlto cannot be used with a PTX file"));
  EXPECT_THAT(replay(doubling_ptx(), {"-DN=1", "--quick"}).output, HasSubstr("are not used: -DN=1"));
  EXPECT_THAT(replay(doubling_ptx(), {"--builds=G,fast-max"}).errors, HasSubstr("fast-max starts from CUDA source"));
}

TEST(PtxFile, AWrongResultIsBlamedOnPtxasUnlessTheFileIsTooNewForIt) {
  SKIP_UNLESS_NVRTC_13_0();
  ScratchFolder scratch;
  // A cubin notes the options that it was made with.
  const FakeGpu gpu("wrong \"lacks=-O 0\"");
  const JsonRun run({"replay", scratch.write("a.ptx", doubling_ptx())});
  EXPECT_EQ(run["title"], "ptxas: wrong result in O3") << run.output;
  EXPECT_EQ(JsonRun({"replay", scratch.write("a.ptx", doubling_ptx("29.1"))}).exit_status, 3);
}

TEST(PtxFile, ACrashIsPlacedReducedAndBisected) {
  ScratchFolder scratch;
  const FakeNvrtc compiler("crash marker=fma.rn.f32 flag=-Xptxas=-O3");
  const JsonRun run({"reduce", kTritonAdd, "-o", scratch / "out", "--compile-only", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(run["stage"], "ptxas") << run.errors;
  EXPECT_EQ(file_text(scratch / "out/original.ptx"), file_text(kTritonAdd));
  const std::string reduced = file_text(scratch / "out/reduced.ptx");
  EXPECT_LT(std::ranges::count(reduced, '\n'), 20) << reduced;
  const JsonRun again({"replay", scratch / "out/reduced.ptx", "--compile-only", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(again["signature"], run["signature"]);
  EXPECT_THAT(again["details"].get<std::string>(), HasSubstr("it compiles without `fma.rn.f32"));

  const JsonRun both({"bisect", scratch / "out", "--compile-only", "--toolkit", FakeNvrtc::library(), "--toolkit",
                      test_toolkit().root});
  ASSERT_EQ(both.lines.size(), 4) << both.errors;
  EXPECT_EQ(both.lines[2].at("target"), (scratch / "out/reduced.ptx").string());
  EXPECT_EQ(both.lines[2].at("result"), "bad");
  EXPECT_EQ(both.lines[3].at("result"), "good");
}

TEST(PtxFile, IrIsAnsweredWithHowToMakePtx) {
  const JsonRun run({"replay", "runner/testdata/user-files/shared_through_cast.ll", "--compile-only"});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("llc -march=nvptx64"));
}

TEST(PtxFile, APtxasProgramIsNoToolkitForAnythingElse) {
  if (!test_toolkit().ptxas()) GTEST_SKIP() << "needs ptxas";
  const JsonRun run({"replay", "scripts/probe.cu", "--compile-only", "--toolkit", *test_toolkit().ptxas()});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("takes only PTX files"));
}

}  // namespace
}  // namespace warpdiff
