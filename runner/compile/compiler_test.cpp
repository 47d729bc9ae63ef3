#include "runner/compile/compiler.h"

#include <gmock/gmock.h>

#include <set>

#include "corpus/failure.h"
#include "generator/input_error.h"
#include "runner/compile/cubin.h"
#include "runner/compile/opcodes.h"
#include "runner/machine_error.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSmallKernel = R"(
__constant__ float never_read[4];
extern "C" __global__ void k(float* out, __int128 wide) { out[0] = out[1] * out[2] + (int)wide; })";

CompileRequest request_for(std::string source, std::string_view mode = "O3") {
  return {.source = std::move(source), .mode = &mode_named(mode)};
}

Compiler fake_compiler() { return {open_toolkit(FakeNvrtc::library()), 90}; }

TEST(Compiler, BuildsEveryModeWithoutFusingFloatsOrDroppingSymbols) {
  Compiler compiler(test_toolkit(), 90);
  for (const BuildMode& mode : standard_builds().all()) {
    if (!can_build(test_toolkit(), mode)) continue;
    SCOPED_TRACE(mode.name);
    const CompileResult result = compiler.compile({.source = kSmallKernel, .mode = &mode, .want_ptx = true});
    ASSERT_EQ(result.status, CompileResult::kCompiled) << result.log;
    EXPECT_EQ(result.log, "");
    EXPECT_THAT(result.ptx, HasSubstr("mul.rn.f32"));
    EXPECT_THAT(choose_kernel(result.cubin, "k").parameter_sizes, testing::ElementsAre(8, 16));
    EXPECT_NE(std::string(result.cubin.begin(), result.cubin.end()).find("never_read"), std::string::npos);
    constexpr size_t kElfType = 16;
    EXPECT_EQ(result.cubin[kElfType], 2) << "not an executable";
  }
}

// The host fills them after the module is loaded.
TEST(Compiler, NoModeTakesAConstantVariableForItsInitialValue) {
  const std::string source = R"(__constant__ int zero = 0, table[2];
    extern "C" __global__ void k(int* out) { *out = zero * 0x1234567 + table[1] * 0x7654321; })";
  Compiler compiler(test_toolkit(), 90);
  for (const BuildMode& mode : standard_builds().all()) {
    if (!can_build(test_toolkit(), mode)) continue;
    const CompileResult result = compiler.compile({.source = source, .mode = &mode, .ptx_only = true});
    EXPECT_THAT(result.ptx, testing::AllOf(HasSubstr("19088743"), HasSubstr("124076833"))) << mode.name;
  }
}

size_t count_in(const std::string& ptx, std::string_view opcode) {
  return std::ranges::count_if(ptx_instructions(ptx),
                               [&](const PtxInstruction& one) { return one.opcode.starts_with(opcode); });
}

TEST(Compiler, RawPtxKeepsTheBranchesAndLoopsThatTheOptimiserRemoves) {
  CompileRequest request = request_for(R"(extern "C" __global__ void k(int* p) {
    int x = 1;
    if (p[0] > 3) x = 2;
    for (int n = 0; n < p[1]; ++n) {}
    p[2] = min(x, __popc(p[3]));
  })");
  request.ptx_only = true;
  Compiler compiler(test_toolkit(), 90);
  EXPECT_EQ(count_in(compiler.compile(request).ptx, "bra"), 0);
  request.mode = &mode_named("raw-ptx");
  const std::string ptx = compiler.compile(request).ptx;
  EXPECT_EQ(count_in(ptx, "setp"), 2);
  EXPECT_EQ(count_in(ptx, "selp"), 0);
  EXPECT_EQ(count_in(ptx, "popc"), 1);
  EXPECT_THAT(ptx, testing::Not(testing::AnyOf(HasSubstr("call"), HasSubstr(".local"))));
}

std::string_view text_of(const Bytes& cubin) { return {reinterpret_cast<const char*>(cubin.data()), cubin.size()}; }

TEST(Compiler, NextNvvmOptimisesForBlackwellAndAssemblesForTheTarget) {
  if (!can_build(test_toolkit(), mode_named("next-nvvm"))) GTEST_SKIP() << "needs NVRTC 12.8";
  const CompileResult result = Compiler(test_toolkit(), 90).compile(request_for(kSmallKernel, "next-nvvm"));
  EXPECT_THAT(result.ptx, HasSubstr(".target sm_100"));
  EXPECT_THAT(text_of(result.cubin), HasSubstr("-arch sm_90"));
}

TEST(Compiler, AFailureToAssembleRetargetedPtxCountsOnlyIfItIsNativeToo) {
  if (!can_build(test_toolkit(), mode_named("next-nvvm"))) GTEST_SKIP() << "needs NVRTC 12.8";
  const auto assembled_by = [](const std::string& script) {
    const FakeNvrtc fake(script);
    return fake_compiler().compile(request_for(kSmallKernel, "next-nvvm"));
  };
  EXPECT_EQ(assembled_by("reject flag=-arch=sm_90").status, CompileResult::kSkipped);
  EXPECT_EQ(assembled_by("crash flag=-arch=sm_90").stage, kRetargetedStage);
  const CompileResult both = assembled_by("reject flag=-arch=sm_90; crash flag=-arch=sm_100");
  EXPECT_EQ(both.status, CompileResult::kCrashed);
  EXPECT_NE(both.stage, kRetargetedStage);
}

TEST(Compiler, BuildsForTargetsWithASuffix) {
  const std::string only_hopper = R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })";
  EXPECT_EQ(Compiler(test_toolkit(), 90).compile(request_for(only_hopper)).status, CompileResult::kRejected);
  for (const char* mode : {"G", "O3", "raw-ptx"}) {
    EXPECT_EQ(Compiler(test_toolkit(), {90, 'a'}).compile(request_for(only_hopper, mode)).status,
              CompileResult::kCompiled);
  }
  EXPECT_THAT([] { Compiler(test_toolkit(), {80, 'a'}); }, ThrowsMessage<InputError>(HasSubstr("for sm_80a")));
}

TEST(Compiler, LinksTheDeviceRuntimeForKernelsThatLaunchKernels) {
  if (!exists(test_toolkit().linker().replace_filename("libcudadevrt.a"))) GTEST_SKIP() << "needs libcudadevrt.a";
  EXPECT_NO_THROW(cubin_of("__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }", "rdc"));
}

TEST(Compiler, PassesHeadersFlagsAndNameExpressions) {
  CompileRequest request = request_for("#include <n.h>\ntemplate <int> __global__ void k() {}");
  request.headers = {{"n.h", "constexpr int n = N;"}};
  request.extra_flags = {"-DN=3"};
  request.name_expressions = {"k<n>"};
  EXPECT_THAT(Compiler(test_toolkit(), 90).compile(request).lowered_names, testing::ElementsAre("_Z1kILi3EEvv"));
}

TEST(Compiler, RejectsBadSourceAndGoesOn) {
  Compiler compiler(test_toolkit(), 90);
  const CompileResult result = compiler.compile(request_for("__global__ void k() { missing(); }"));
  EXPECT_EQ(result.status, CompileResult::kRejected);
  EXPECT_EQ(result.stage, "front end");
  EXPECT_THAT(result.log, HasSubstr("kernel.cu(1): error"));
  EXPECT_EQ(compiler.compile(request_for(kSmallKernel)).status, CompileResult::kCompiled);
}

TEST(Compiler, KeepsDebugBuildsFromChangingOptimisedOnes) {
  const std::string source = R"(
    struct Big { const unsigned* src; unsigned long long pad[16]; };
    __device__ unsigned ld(Big b, unsigned i) { Big c = b; return c.src[i] + c.pad[i & 1]; }
    extern "C" __global__ void k(Big b, unsigned* out) { out[threadIdx.x] = ld(b, threadIdx.x); })";
  Compiler compiler(test_toolkit(), 90);
  for (const BuildMode& mode : standard_builds().all()) {
    if (can_build(test_toolkit(), mode)) compiler.compile(request_for(source, mode.name));
  }
  EXPECT_TRUE(compiler.compile(request_for(source)).cubin == cubin_of(source));
}

TEST(Compiler, PlacesARealCrashAlikeInFreshAndUsedProcesses) {
  if (test_toolkit().version > 1300) GTEST_SKIP() << "fixed after NVRTC 13.0";
  const std::string source = file_text("runner/testdata/known-bugs/two_entry_loop_crash.cu");
  Compiler compiler(test_toolkit(), 90);
  const CompileResult first = compiler.compile(request_for(source));
  EXPECT_EQ(first.status, CompileResult::kCrashed);
  EXPECT_THAT(first.signature, testing::MatchesRegex("SIGSEGV at libnvrtc\\+0x[0-9a-f]+"));
  EXPECT_EQ(compiler.compile(request_for(source, "ptxas-O0")).status, CompileResult::kCompiled);
  EXPECT_EQ(compiler.compile(request_for(source)).signature, first.signature);
}

TEST(Compiler, GivesEachCrashSiteItsOwnSignature) {
  std::set<std::string> signatures;
  for (const char* action : {"crash", "crash-elsewhere", "crash-in-libc", "abort"}) {
    const FakeNvrtc fake(action);
    const CompileResult result = fake_compiler().compile(request_for(kSmallKernel));
    EXPECT_EQ(result.status, CompileResult::kCrashed);
    EXPECT_THAT(result.signature, ContainsRegex("^SIG(SEGV|ABRT) at libnvrtc\\+0x"));
    EXPECT_TRUE(signatures.insert(result.signature).second) << action;
  }
}

TEST(Compiler, GivesStackOverflowsOneSignature) {
  const FakeNvrtc fake("overflow");
  EXPECT_EQ(fake_compiler().compile(request_for(kSmallKernel)).signature, "SIGSEGV from a stack overflow");
}

TEST(Compiler, GoesOnAfterHangsAndInternalErrors) {
  const FakeNvrtc fake("hang marker=HANG; internal-error marker=ERR build=optimised; exit marker=EXIT");
  Compiler compiler = fake_compiler();
  CompileRequest stuck = request_for("// HANG");
  stuck.timeout = 20ms;
  EXPECT_EQ(compiler.compile(stuck).status, CompileResult::kTimedOut);
  EXPECT_EQ(compiler.compile(request_for("// ERR")).status, CompileResult::kInternalError);
  EXPECT_EQ(compiler.compile(request_for("// ERR", "G")).status, CompileResult::kCompiled);
  const CompileResult exited = compiler.compile(request_for("// EXIT"));
  EXPECT_EQ(exited.status, CompileResult::kInternalError);
  EXPECT_EQ(exited.signature, "LLVM ERROR: Cannot select: NAME");
  EXPECT_EQ(compiler.compile(request_for(kSmallKernel)).status, CompileResult::kCompiled);
}

TEST(Compiler, RetriesOnceWhenTheMachineIsAtFault) {
  for (const std::string action : {"killed", "out-of-memory"}) {
    const ScratchFolder folder;
    const FakeNvrtc fake(action + " once=" + (folder / "done").string() + ";" + action + " marker=ALWAYS");
    Compiler compiler = fake_compiler();
    EXPECT_EQ(compiler.compile(request_for(kSmallKernel)).status, CompileResult::kCompiled);
    EXPECT_TRUE(exists(folder / "done"));
    EXPECT_THAT([&] { compiler.compile(request_for("// ALWAYS")); }, ThrowsMessage<MachineError>(HasSubstr("memory")));
  }
}

TEST(Compiler, AUsersSourceOverTheMemoryCapGetsNoVerdict) {
  const FakeNvrtc fake("hang marker=GROWS");
  Compiler compiler = fake_compiler();
  CompileRequest request = request_for("// GROWS");
  request.memory_cap = 1 << 20;
  EXPECT_THAT([&] { compiler.compile(request); }, ThrowsMessage<OutOfMemory>(HasSubstr("more than 1 MiB")));
  EXPECT_EQ(compiler.compile(request_for(kSmallKernel)).status, CompileResult::kCompiled);
}

TEST(Compiler, AGeneratedSourceOverTheMemoryCapIsTheCompilersFailure) {
  const FakeNvrtc fake("hang marker=GROWS");
  Compiler compiler = fake_compiler();
  CompileRequest request = request_for("// GROWS");
  request.memory_cap = 1 << 20;
  request.is_generated = true;
  const CompileResult result = compiler.compile(request);
  EXPECT_EQ(result.status, CompileResult::kInternalError);
  EXPECT_EQ(result.signature, kRunawayMemory);
  EXPECT_EQ(compiler.compile(request_for(kSmallKernel)).status, CompileResult::kCompiled);
}

TEST(Compiler, NamesWhatItCannotDo) {
  EXPECT_THAT([] { Compiler(test_toolkit(), 12); }, ThrowsMessage<InputError>(HasSubstr("sm_90")));
  EXPECT_THAT([] { mode_named("O4"); }, ThrowsMessage<InputError>(HasSubstr("G, O3, ptxas-O0")));
  CompileRequest request = request_for(kSmallKernel);
  request.extra_flags = {"--no-such-flag"};
  EXPECT_THAT([&] { Compiler(test_toolkit(), 90).compile(request); },
              ThrowsMessage<MachineError>(HasSubstr("--no-such-flag")));
}

TEST(Modes, GiveOldToolkitsOnlyFlagsTheyKnow) {
  const Toolkit old = {.version = 1200};
  EXPECT_THAT(pipeline_of(mode_named("G-dopt"), old, 80).at(0).flags,
              testing::ElementsAre("-arch=sm_80", "--fmad=false", "-G", "--dopt=on", "--device-int128", "-w"));
  EXPECT_THAT(pipeline_of(mode_named("G"), {.version = 1209}, 80).at(0).flags, testing::Contains("--no-cache"));
  EXPECT_FALSE(can_build(old, mode_named("fast-max")));
}

TEST(Toolkit, OpensByRootOrLibrary) {
  EXPECT_EQ(open_toolkit(test_toolkit().root).nvrtc, test_toolkit().nvrtc);
  EXPECT_EQ(open_toolkit(test_toolkit().nvrtc).root, test_toolkit().root);
  EXPECT_EQ(Toolkit{.version = 1204}.name(), "12.4");
}

TEST(Toolkit, RefusesWhatIsNotOne) {
  ScratchFolder folder;
  for (const auto& path : {folder / "missing", folder.path(), folder.write("a/libnvrtc.so", "text"),
                           built_file("fakes/driver/libcuda.so.1")}) {
    EXPECT_THAT([&] { open_toolkit(path); }, ThrowsMessage<InputError>(HasSubstr(path.string())));
  }
}

TEST(Toolkit, PrefersCudaHomeSkipsBrokenOnesAndListsEachOnce) {
  const FakeNvrtc fake("");
  ScratchFolder broken;
  broken.write("lib/libnvrtc.so.13", "text");
  const ScopedVariable home("CUDA_HOME", broken.path());
  const ScopedVariable path("CUDA_PATH", FakeNvrtc::library().parent_path());
  EXPECT_EQ(default_toolkit().nvrtc, FakeNvrtc::library());
  std::set<std::filesystem::path> libraries;
  for (const Toolkit& toolkit : find_toolkits()) EXPECT_TRUE(libraries.insert(toolkit.nvrtc).second);
  EXPECT_TRUE(libraries.contains(FakeNvrtc::library()));
}

}  // namespace
}  // namespace warpdiff
