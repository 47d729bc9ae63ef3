#include <gmock/gmock.h>

#include "runner/compile/modes.h"
#include "runner/device/executor.h"
#include "runner/device/kernel_call.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

Bytes cubin_for_gpu(const std::string& source, std::string_view mode) {
  return cubin_of(source, mode, test_gpus().gpus.front().arch);
}

Launch launch_with(const std::string& kernel, const std::vector<std::string>& arguments, std::string_view block = "1") {
  return launches_of(parse_kernel_call("1", block, arguments), kernel).front();
}

TEST(ExecutorGpu, RunsEveryModeWithValuesSymbolsRecursionAndLargeSharedMemory) {
  SKIP_WITHOUT_GPU();
  const std::string source = R"(
    __constant__ unsigned char table[4];
    __constant__ unsigned char never_read[4];
    __device__ __noinline__ int depth(int n) {
      volatile int frame[64];
      frame[n] = 1;
      return n > 0 ? depth(n - 1) + frame[n] : 0;
    }
    extern "C" __global__ void k(const unsigned char* in, unsigned char levels, unsigned char* out) {
      extern __shared__ unsigned char shared[];
      shared[60000 + threadIdx.x] = in[threadIdx.x];
      __syncthreads();
      out[threadIdx.x] += shared[60002 - threadIdx.x] + table[threadIdx.x] + depth(levels);
    })";
  Launch launch = launch_with(
      "k", {"in:u8:3=1,2,3", "u8=10", "inout:u8:3=100", "symbol:table:u8:3=20,40,60", "symbol:never_read:u8:4=1"}, "3");
  launch.dynamic_shared_bytes = 60003;
  Executor executor(0);
  for (const BuildMode& mode : standard_builds().all()) {
    if (mode.only_compiles() || !can_build(test_toolkit(), mode)) continue;
    const RunResult result = executor.run(cubin_for_gpu(source, mode.name), {&launch, 1}, {.want_outputs = true})[0];
    EXPECT_EQ(result.outputs, (Outputs{{133, 152, 171}})) << mode.name << ": " << result.error;
  }
}

TEST(ExecutorGpu, TellsFaultsHangsAndRefusalsApartAndGoesOn) {
  SKIP_WITHOUT_GPU();
  const std::string source = R"(
    extern "C" __global__ void store(int* out, long long index) { out[index] = 1; }
    extern "C" __global__ void spin(volatile int* out) { while (*out == 0) {} })";
  const auto store_at = [](const std::string& index) { return launch_with("store", {"out:i32:4", "i64=" + index}); };
  Launch too_wide = store_at("0");
  too_wide.block = {2048, 1, 1};
  const std::vector<std::pair<Launch, std::string>> cases = {
      {store_at("4"), "write after argument 0"},
      {store_at("-1"), "write before argument 0"},
      {store_at("100000000000"), "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {launch_with("spin", {"out:i32:1"}), "timeout"},
      {too_wide, "CUDA_ERROR_INVALID_VALUE"},
      {launch_with("missing", {"out:i32:1"}), "the module has no kernel missing"}};
  const Bytes cubin = cubin_for_gpu(source, "O3");
  Executor executor(0);
  for (const auto& [launch, error] : cases) {
    const std::vector<RunResult> results = executor.run(cubin, std::vector{launch, store_at("3")});
    EXPECT_EQ(results[0].error, error);
    EXPECT_EQ(results[1].status, RunResult::kRan) << "after " << error << ": " << results[1].error;
  }
  EXPECT_EQ(executor.run(Bytes(4096, 1), std::vector{store_at("0")})[0].status, RunResult::kLoadFailed);
}

TEST(ExecutorGpu, PassesPointersInsideAStruct) {
  SKIP_WITHOUT_GPU();
  const std::string source = R"(
    struct Span { const unsigned char* in; long long step; unsigned char* out; };
    extern "C" __global__ void k(Span span, char more) { *span.out = span.in[span.step] + more; })";
  Launch launch = launch_with("k", {"in:u8:3=5,6,7", "i64=2", "out:u8:1", "i8=10"});
  launch.arguments[1].is_field = launch.arguments[2].is_field = true;
  EXPECT_EQ(Executor(0).run(cubin_for_gpu(source, "O3"), {&launch, 1}, {.want_outputs = true}).front().outputs,
            Outputs{{17}});
}

TEST(ExecutorGpu, SeesTheKnownMiscompiles) {
  SKIP_WITHOUT_GPU();
  if (test_toolkit().version != 1300 || test_gpus().gpus[0].arch != 90) GTEST_SKIP() << "needs NVRTC 13.0 and sm_90";
  Executor executor(0);
  const std::vector<std::string> arguments = {"in:u32:4096", "out:u32:4096"};
  const std::vector<Launch> launches = {launches_of(parse_kernel_call("", "", arguments), "k").front()};
  for (const std::string name :
       {"min3_negated", "mul24_square_max", "mul24_square_shift", "mulhi_sub_shift", "packed_add_narrow"}) {
    const std::string source = file_text("runner/testdata/known-bugs/" + name + ".cu");
    const auto digest = [&](const char* mode) { return executor.run(cubin_for_gpu(source, mode), launches)[0].digest; };
    EXPECT_EQ(digest("G"), digest("G")) << name;
    EXPECT_NE(digest("G"), digest("O3")) << name;
  }
}

}  // namespace
}  // namespace warpdiff
