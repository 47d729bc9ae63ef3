#include "runner/compile/kernel_file.h"

#include <gmock/gmock.h>

#include "generator/input_error.h"
#include "runner/compile/compiler.h"
#include "runner/compile/cubin.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

CompileResult compile_file(const std::filesystem::path& file) {
  CompileRequest request = read_kernel_file(file, test_toolkit().include_folders());
  request.mode = &mode_named("O3");
  return Compiler(test_toolkit(), 90).compile(request);
}

TEST(KernelFile, CompilesWithHostHeadersAByteOrderMarkAndWindowsLineEnds) {
  ScratchFolder folder;
  folder.write("beside.h", "struct Pair { char a; int b; };");
  const auto file =
      folder.write("k.cu",
                   "\xEF\xBB\xBF#include <cstdint>\r\n#include <stdio.h>\r\n#include <climits>\r\n"
                   "#include <cmath>\r\n#include <cuda_runtime.h>\r\n#include \"beside.h\"\r\n"
                   "#define TWO \\\r\n 2\r\nstatic_assert(offsetof(Pair, b) == 4);\r\n"
                   "__global__ void k(std::uint32_t* out) { out[TWO] = INT_MAX + std::isinf(INFINITY); }");
  const CompileResult result = compile_file(file);
  EXPECT_EQ(result.status, CompileResult::kCompiled) << result.log;
}

TEST(KernelFile, CompilesWithTheToolkitsHeaders) {
  if (test_toolkit().include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
  ScratchFolder folder;
  const CompileResult result = compile_file(folder.write("k.cu", R"(
    #include <stdint.h>
    #include <cuda_fp16.h>
    #include <cuda/std/cstdint>
    #include <cooperative_groups.h>
    __global__ void k(__half* out, uint64_t a, cuda::std::int64_t b) {
      out[cooperative_groups::this_thread_block().thread_rank()] = __int2half_rn(a + b);
    })"));
  EXPECT_EQ(result.status, CompileResult::kCompiled) << result.log;
}

TEST(KernelFile, RefusesWhatIsNotSource) {
  ScratchFolder folder;
  for (const auto& file : {folder / "missing.cu", folder.path(), folder.write("utf16.cu", std::string("k\0", 2))}) {
    EXPECT_THAT([&] { read_kernel_file(file, test_toolkit().include_folders()); },
                ThrowsMessage<InputError>(HasSubstr(file.string())));
  }
}

TEST(Cubin, ListsKernelsWithTheirNamesAndParameters) {
  const std::string source = R"(
    struct Big { char bytes[300]; };
    __device__ __noinline__ int helper(int a) { return a * a; }
    namespace ns { template <int N> __global__ void scale(float* out, Big, char) { *out = helper(*out) * N; } }
    template __global__ void ns::scale<4>(float*, Big, char);
    __global__ void twice(int) {}
    __global__ void twice(void (*)(int)) {}
    extern "C" __global__ void f() {})";
  for (const char* mode : {"G", "O3"}) {
    const Bytes cubin = cubin_of(source, mode);
    EXPECT_EQ(kernels_in(cubin).size(), 4);
    EXPECT_THAT(choose_kernel(cubin, "ns::scale<4>").parameter_sizes, ElementsAre(8, 300, 1));
    EXPECT_THAT(choose_kernel(cubin, "f").parameter_sizes, ElementsAre());
    EXPECT_EQ(choose_kernel(cubin, "_Z5twicePFviE").name, "twice");
    for (const char* unclear : {"", "twice", "helper"}) {
      EXPECT_THAT([&] { choose_kernel(cubin, unclear); }, ThrowsMessage<InputError>(HasSubstr("f, ns::scale<4>, _Z5")));
    }
  }
}

TEST(Cubin, ReadsLongParameterListsOnOldAndNewArchitectures) {
  if (test_toolkit().version < 1208) GTEST_SKIP() << "needs NVRTC 12.8";
  for (const int arch : {75, 120}) {
    const Bytes cubin = cubin_of("struct B { char b[20000]; }; __global__ void only(B, short) {}", "O3", arch);
    EXPECT_THAT(choose_kernel(cubin, "").parameter_sizes, ElementsAre(20000, 2));
  }
}

TEST(Cubin, RefusesNoKernelAndBrokenBytes) {
  Bytes cubin = cubin_of("__device__ int x;");
  EXPECT_THROW(choose_kernel(cubin, ""), InputError);
  cubin.resize(100);
  EXPECT_THROW(kernels_in(cubin), InputError);
}

}  // namespace
}  // namespace warpdiff
