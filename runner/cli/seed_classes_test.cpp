#include "generator/seeds/seed_classes.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/embedded.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/text/text.h"
#include "runner/harness/harness.h"
#include "runner/testing/command.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kPointer = "shared-pointer-return";
constexpr const char* kNegate = "inlined-float-negate";
constexpr const char* kChild = "child-launch-register-cap";
constexpr const char* kTable = "constant-table-unroll";
constexpr const char* kDeadReturn = "dead-return-barrier";

std::string seed_text(std::string_view name) {
  return std::string(embedded_text(fmt::format("seeds/{}/program.wd", name)));
}

std::string title_of(const JsonRun& run) { return run["title"]; }

class Seeds : public testing::Test {
 protected:
  // The fake GPU runs the seed as the interpreter does. Its optimised builds run it with `from` replaced by `to`.
  JsonRun replay_miscompiled(const char* name, std::string_view from, std::string_view to) {
    std::string text = seed_text(name);
    const auto write_answer = [&](const char* build) {
      const Bytes answer = interpret(parse(text, name)).outputs.back();
      scratch_.write(build, std::string(answer.begin(), answer.end()));
    };
    write_answer("G");
    text.replace(text.find(from), from.size(), to);
    write_answer("optimised");
    const ScopedVariable answers("WARPDIFF_FAKE_OUTPUTS", scratch_.path());
    const FakeGpu gpu("answer");
    return JsonRun({"replay", name});
  }

  // The toolkit can link, but has no nvcc, which spares the time of running reproducers.
  JsonRun reduce_with_fakes(const std::string& target, const std::string& compiler_script,
                            const std::string& gpu_script) {
    const FakeNvrtc compiler(compiler_script);
    const FakeGpu gpu(gpu_script);
    const std::filesystem::path linker = test_toolkit().linker();
    copy_file(FakeNvrtc::library(), scratch_ / "libnvrtc.so");
    create_symlink(linker, scratch_ / linker.filename());
    create_symlink(linker.parent_path() / kDeviceRuntimeFile, scratch_ / kDeviceRuntimeFile);
    return JsonRun({"reduce", target, "-o", scratch_ / "finding", "--toolkit", scratch_ / "libnvrtc.so"});
  }

  ScratchFolder scratch_;
};

TEST_F(Seeds, EachClassAndItsProfileCompileInBothBuilds) {
  ASSERT_EQ(seed_classes().size(), 5);
  Harness harness({.toolkit = test_toolkit(), .arch = 90});
  for (const SeedClass& seed : seed_classes()) {
    std::vector<Program> generated(seed.name == kTable ? 2 : 8);
    std::vector<const Program*> programs = {&seed.program};
    for (Program& program : generated) {
      program = generate(programs.size(), generation_options(seed.name, {}, harness.testbed().target())).program;
      programs.push_back(&program);
    }
    for (const char* build : {"G", "O3"}) {
      for (const Observation& seen : harness.observe(programs, mode_named(build))) {
        EXPECT_EQ(seen.outcome.verdict, Verdict::kCompiled) << seed.name << seen.outcome.signature << seen.log;
      }
    }
  }
}

TEST_F(Seeds, ReplayShowsMinusZero) {
  const JsonRun run = replay_miscompiled(kNegate, "", "");
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_EQ(run["target"], kNegate);
  EXPECT_EQ(run["verdict"], "agree");
  EXPECT_THAT(run["details"].get<std::string>(),
              StartsWith("launched as <<<1, 32>>>\nout[0] of thread 0 in block 0\n  interpreter 0x80000000(-0)\n"
                         "  G           0x80000000(-0)\n  O3          0x80000000(-0)\n"));
}

TEST_F(Seeds, WithoutRunningOnlyTheInterpretersValuesAreShown) {
  const ProgramResult run = run_warpdiff({"replay", kNegate, "--compile-only"});
  EXPECT_THAT(run.output, AllOf(HasSubstr("nothing was executed"), HasSubstr("interpreter 0x80000000(-0)\nout[1]")));
  EXPECT_EQ(JsonRun({"bisect", kNegate, "--toolkit", test_toolkit().nvrtc, "--compile-only"})["result"], "cannot tell");
}

TEST_F(Seeds, APathThatHoldsTargetsComesBeforeAName) {
  const auto replay_here = [&](const char* word) {
    return run_program({built_file("warpdiff"), "replay", word, "--compile-only"}, scratch_.path(),
                       std::chrono::minutes(1))
        .output;
  };
  scratch_.write(std::filesystem::path(kNegate) / "notes.txt", "");
  EXPECT_THAT(replay_here(kNegate), StartsWith("inlined-float-negate: compiled"));
  scratch_.write(std::filesystem::path(kNegate) / "mine.wd", quiet_program());
  EXPECT_THAT(replay_here(kNegate), StartsWith("inlined-float-negate/mine.wd: compiled"));
}

TEST_F(Seeds, AMistypedNameGetsTheList) {
  const ProgramResult typo = run_warpdiff({"replay", "inline-float-negate", "--compile-only"});
  EXPECT_EQ(typo.exit_status, 2);
  EXPECT_THAT(typo.errors, AllOf(HasSubstr(kNegate), HasSubstr(kChild)));
  EXPECT_THAT(run_warpdiff({"replay", "missing.wd", "--compile-only"}).errors, Not(HasSubstr(kNegate)));
}

TEST_F(Seeds, AModuleThatWillNotLoadIsTracedToItsFunction) {
  // The constant spells the marker, which is in the cubin only while the function's body is.
  std::string text = seed_text(kPointer);
  text.replace(text.find("4096"), 4, "0x21444142");
  const FakeGpu gpu("load-failure marker=BAD!");
  const JsonRun run({"replay", scratch_.write("marked.wd", text)});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  EXPECT_EQ(run["verdict"], "load-failure");
  EXPECT_EQ(run["title"],
            "compiler or driver: module does not load (CUDA_ERROR_INVALID_IMAGE) in O3; function claim_ poisons it: an "
            "unrelated kernel and a symbol look-up fail too");
}

TEST_F(Seeds, AModuleThatLoadsInNoBuildIsAFindingWhoseReportNamesTheFunction) {
  // The constant spells the marker, and a mangled name shows that a device function was kept.
  const std::string file = scratch_.write("poisoned.wd", R"(warpdiff 1
launch blocks(1) threads(32)
row const u32 in[1] = seed 1
row u32 out[1]
function harmless(u32 x) -> u32 {
  return add.u32(x, 3:u32)
}
function poison(u32 x) -> u32 noinline {
  return xor.u32(x, 0x21444142:u32)
}
kernel {
  out[0] = harmless(poison(in[0]))
}
)");
  const JsonRun run = reduce_with_fakes(file, "", "load-failure marker=BAD! marker=_Z");
  ASSERT_EQ(run.exit_status, 1) << run.errors;
  const std::string traced = "function f0 poisons it: an unrelated kernel and a symbol look-up fail too";
  EXPECT_THAT(title_of(run), HasSubstr("module does not load"));
  EXPECT_THAT(file_text(scratch_ / "finding/report.md"), AllOf(HasSubstr(traced), HasSubstr(" f0(unsigned")));
}

TEST_F(Seeds, OneKernelThatWillNotLoadPoisonsNothing) {
  const FakeGpu gpu("load-failure kernel=k build=G");
  EXPECT_THAT(title_of(JsonRun({"replay", scratch_.write("quiet.wd", quiet_program())})), EndsWith("IMAGE) in G"));
}

TEST_F(Seeds, ADriverThatLoadsNothingOrHasNoMemoryAccusesNoProgram) {
  for (const char* script : {"load-failure", "out-of-memory"}) {
    const FakeGpu gpu(script);
    const ProgramResult run = run_warpdiff({"replay", kNegate});
    EXPECT_EQ(run.exit_status, 3) << run.output << run.errors;
    EXPECT_EQ(run.output, "");
  }
}

TEST_F(Seeds, AWrongZeroIsTitledAsSuch) {
  const JsonRun plus_zero = replay_miscompiled(kNegate, "neg.f32(side)", "side");
  EXPECT_EQ(plus_zero.exit_status, 1);
  EXPECT_EQ(plus_zero["title"], "optimiser: wrong result in O3; the sign of a zero is wrong");
  EXPECT_THAT(plus_zero["details"].get<std::string>(), HasSubstr("O3          0x00000000(0)  wrong"));
  EXPECT_EQ(replay_miscompiled(kNegate, "lt.f32", "ge.f32")["title"],
            "optimiser: wrong result in O3; 1 in place of -0");
}

TEST_F(Seeds, LostSharedWritesAreTitledAsSuch) {
  const JsonRun run =
      replay_miscompiled(kDeadReturn, "if (gt.u32(@thread_x, spare))", "if (gt.u32(@thread_x, 60:u32))");
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_EQ(run["title"], "optimiser: wrong result in O3; as if writes to shared memory were lost");
}

// A compile that stops at PTX is given a virtual architecture, so only ptxas sees this flag.
constexpr std::string_view kInPtxas = "crash build=optimised flag=-arch=sm_90";

TEST_F(Seeds, ACrashOnTheTablesIsPtxasOwn) {
  const FakeNvrtc compiler(fmt::format("{} marker=unroll marker=__constant__", kInPtxas));
  const JsonRun run({"replay", kTable, "--toolkit", FakeNvrtc::library(), "--compile-only"});
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_EQ(run["verdict"], "compiler-crash");
  EXPECT_THAT(title_of(run), StartsWith("ptxas: crash (SIGSEGV"));
}

TEST_F(Seeds, ACrashUnderTheChildSeedsOwnFlagsIsPtxasOwnAndNamesThem) {
  const JsonRun run =
      reduce_with_fakes(kChild, fmt::format("{} flag=-rdc=true flag=--maxrregcount=32", kInPtxas), "no-device");
  ASSERT_EQ(run.exit_status, 1) << run.errors;
  EXPECT_EQ(run["verdict"], "compiler-crash");
  EXPECT_THAT(title_of(run),
              AllOf(StartsWith("ptxas: crash (SIGSEGV"), EndsWith("child launch, a cap of 32 registers")));
}

}  // namespace
}  // namespace warpdiff
