#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "reports/reproducer.h"
#include "runner/harness/reproduce.h"
#include "runner/harness/triage_backend.h"
#include "runner/testing/children_sample.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

const BuildMode& optimised() { return mode_named("O3"); }
Testbed on_fake_gpu() {
  return Testbed{test_toolkit(), 90, {&optimised()}, Gpu{.index = 0, .name = "fake", .arch = 90}}.fresh();
}

class Children : public testing::Test {
 protected:
  void SetUp() override {
    if (!test_toolkit().has_device_runtime()) GTEST_SKIP() << "needs nvJitLink and libcudadevrt.a";
  }

  const Program sample_ = children_sample();
};

TEST_F(Children, GeneratedProgramsCompileAndLinkInBothBuilds) {
  const GenerationOptions options = generation_options("launches", "+printf,-registers");
  std::vector<Program> programs;
  std::vector<const Program*> batch;
  programs.reserve(6);
  for (uint64_t seed = 0; seed < 6; ++seed) batch.push_back(&programs.emplace_back(generate(seed, options).program));
  Harness harness(Testbed{test_toolkit(), 90});
  for (const char* mode : {"G", "O3"}) {
    const CompileResult result = harness.compile(batch, mode_named(mode), false);
    EXPECT_EQ(result.status, CompileResult::kCompiled) << mode << '\n' << result.log;
  }
}

TEST_F(Children, TheLowerRegisterCapReachesPtxas) {
  Compiler compiler(test_toolkit(), 90);
  CompileRequest request = request_for(std::array{&sample_});
  request.extra_flags = {"-Xptxas=-v"};
  for (const char* mode : {"O3", "regs64", "rdc"}) {
    request.mode = &mode_named(mode);
    const CompileResult result = compiler.compile(request);
    EXPECT_EQ(result.status, CompileResult::kCompiled) << mode;
    EXPECT_THAT(result.log, HasSubstr("with  32 of maxrregcount")) << mode;
  }
}

TEST_F(Children, NeverShareAModuleWithPlainPrograms) {
  const FakeGpu gpu("wrong marker=launch_error; fault kernel=k_p1");
  const Program plain = parse("warpdiff 1\nbuffer u32 out[1]\nkernel {\n}\n", "plain");
  const Digest untouched = digest_of(interpret(plain).outputs);
  const auto seen = Harness(on_fake_gpu()).observe(std::array{&plain, &sample_, &plain}, optimised());
  EXPECT_EQ(seen[0].against(untouched).verdict, Verdict::kAgree);
  EXPECT_EQ(seen[1].outcome.verdict, Verdict::kAgree);
  EXPECT_EQ(seen[2].outcome.verdict, Verdict::kFault)
      << "the plain ones are one module, with this as its second kernel";
}

TEST_F(Children, OnlyAFailureOfTheProgramItselfIsABug) {
  const auto outcome_with = [&](const std::string& script) {
    const FakeGpu gpu(script);
    return Harness(on_fake_gpu()).observe(sample_, {}, optimised()).outcome;
  };
  EXPECT_EQ(outcome_with("launch-error"), (Outcome{Verdict::kInvalid, "a launch from the device failed with error 1"}));
  EXPECT_EQ(outcome_with("load-failure marker=launch_error").verdict, Verdict::kInvalid);
  EXPECT_EQ(outcome_with("load-failure marker=fill_").verdict, Verdict::kLoadFailure);
}

// The real toolkit with a scripted linker.
class FakeLinker {
 public:
  explicit FakeLinker(const std::string& script) : script_("WARPDIFF_FAKE_NVJITLINK", script) {
    toolkit_.nvrtc = folder_ / "libnvrtc.so";
    create_symlink(test_toolkit().nvrtc, toolkit_.nvrtc);
    create_symlink(built_file("fakes/nvjitlink/libnvJitLink.so.13"), toolkit_.linker());
    create_symlink(test_toolkit().linker().replace_filename(kDeviceRuntimeFile), folder_ / kDeviceRuntimeFile);
  }

  [[nodiscard]] Testbed testbed() const { return {toolkit_, 90}; }

 private:
  ScratchFolder folder_;
  Toolkit toolkit_ = test_toolkit();
  ScopedVariable real_library_{"WARPDIFF_REAL_NVJITLINK", test_toolkit().linker()};
  ScopedVariable script_;
};

TEST_F(Children, ALinkersCrashOrErrorHasItsOwnStage) {
  SKIP_UNLESS_NVRTC_13_0();
  for (const auto& [action, verdict] :
       {std::pair("crash", Verdict::kCompilerCrash), {"error", Verdict::kCompilerError}}) {
    const FakeLinker linker(fmt::format("{} marker=fill_", action));
    Harness harness(linker.testbed());
    const Observation seen = harness.observe(sample_, {}, optimised());
    EXPECT_EQ(seen.outcome.verdict, verdict);
    EXPECT_EQ(seen.refusal, Refusal::kNone);
    EXPECT_EQ(backend_on(harness, {}).explain({sample_}, {seen.outcome, "O3"}, 1, Builds::kForStage).stage, "linker");
  }
}

TEST_F(Children, ALinkerThatRefusesEverythingIsNoFinding) {
  SKIP_UNLESS_NVRTC_13_0();
  const FakeLinker linker("error");
  EXPECT_EQ(Harness(linker.testbed()).observe(sample_, {}, optimised()).outcome.verdict, Verdict::kInvalid);
}

TEST_F(Children, BothReproducersBuild) {
  const std::optional<std::filesystem::path> nvcc = test_toolkit().tool("nvcc");
  if (!nvcc) GTEST_SKIP() << "needs nvcc";
  Dossier finding;
  finding.reduced = sample_;
  finding.failure = {{Verdict::kMismatch}, "O3"};
  const Outputs expected = interpret(sample_).outputs;
  ScratchFolder folder;
  for (const auto& [name, text] : reproducer_files(finding, expected, "", {test_toolkit(), 90}))
    folder.write(name, text);
  Testbed without_nvcc = {{.root = folder.path()}, 90};
  for (const Reproduction& reproduction : reproduce(finding, {}, without_nvcc)) {
    const std::string command = "PATH=" + nvcc->parent_path().string() + ":$PATH " + reproduction.commands.front();
    const ProgramResult result = run_program({"sh", "-c", command}, folder.path(), std::chrono::minutes(2));
    EXPECT_TRUE(result.succeeded()) << command << '\n' << result.output;
  }
}

TEST(WithoutDeviceRuntime, ChildrenAreMissedAndRefusedButNeverAFinding) {
  const FakeNvrtc nvrtc("");
  const std::string toolkit = "--toolkit=" + FakeNvrtc::library().string();
  EXPECT_THAT(run_warpdiff({"doctor", toolkit}).output, HasSubstr("libcudadevrt.a"));
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"gen", "--seed=1", "--features=+child-launches", toolkit},
                                             {"gen", "--seed=1", "--profile=launches", toolkit},
                                             {"replay", kChildrenSample, "--compile-only", toolkit}}) {
    const ProgramResult result = run_warpdiff(command);
    EXPECT_EQ(result.exit_status, 2) << command[1];
    EXPECT_THAT(result.output + result.errors, HasSubstr("libcudadevrt.a")) << command[1];
  }
}

}  // namespace
}  // namespace warpdiff
