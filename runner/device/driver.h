#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runner/process/shared_library.h"

namespace warpdiff {

// The little of cuda.h that is needed, so that the project builds without it.
namespace cuda {

enum Result : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kDeviceUnavailable = 46,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidImage = 200,
  kNoBinaryForGpu = 209,
  kInvalidPtx = 218,
  kInvalidSource = 300,
  kSharedObjectSymbolNotFound = 302,
  kSharedObjectInitFailed = 303,
  kNotFound = 500,
  kNotReady = 600,
  kIllegalAddress = 700,
  kLaunchOutOfResources = 701,
  kLaunchTimeout = 702,
  kAssert = 710,
  kHardwareStackError = 714,
  kIllegalInstruction = 715,
  kMisalignedAddress = 716,
  kInvalidAddressSpace = 717,
  kInvalidPc = 718,
  kLaunchFailed = 719,
  kTensorMemoryLeak = 721,
  kNotPermitted = 800,
  kNotSupported = 801,
  kChildLaunchesNotSupported = 811,
  kInvalidClusterSize = 912,
  kUnknown = 999,
};

using Device = int;
using Address = uint64_t;
using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;

inline constexpr int kComputeMode = 20;
inline constexpr int kComputeCapabilityMajor = 75;
inline constexpr int kComputeCapabilityMinor = 76;
inline constexpr int kMpsEnabled = 133;
inline constexpr int kLimitStackSize = 0;
inline constexpr int kMaxDynamicSharedBytes = 8;
inline constexpr unsigned kScheduleBlockingSync = 4;

}  // namespace cuda

// The driver in this process, so for workers only. Names without _v2 would bind to the 32-bit interface.
struct Driver {
  using Result = cuda::Result;

  [[nodiscard]] std::string name_of(Result result) const;
  // MachineError unless it is a success.
  void check(Result result, std::string_view action) const;
  // Makes the GPU's context and makes it current.
  void enter_context(cuda::Device device) const;

  SharedLibrary library{"libcuda.so.1"};
  Result (*error_name)(Result, const char**) = library.required("cuGetErrorName");
  Result (*init)(unsigned) = library.required("cuInit");
  Result (*version)(int*) = library.required("cuDriverGetVersion");

  Result (*device_count)(int*) = library.required("cuDeviceGetCount");
  Result (*device_at)(cuda::Device*, int) = library.required("cuDeviceGet");
  Result (*device_name)(char*, int, cuda::Device) = library.required("cuDeviceGetName");
  Result (*device_uuid)(void*, cuda::Device) = library.required("cuDeviceGetUuid_v2");
  Result (*device_attribute)(int*, int, cuda::Device) = library.required("cuDeviceGetAttribute");

  Result (*set_context_flags)(cuda::Device, unsigned) = library.required("cuDevicePrimaryCtxSetFlags_v2");
  Result (*retain_context)(cuda::Context*, cuda::Device) = library.required("cuDevicePrimaryCtxRetain");
  Result (*set_context)(cuda::Context) = library.required("cuCtxSetCurrent");
  Result (*set_limit)(int, size_t) = library.required("cuCtxSetLimit");

  Result (*load_module)(cuda::Module*, const void*) = library.required("cuModuleLoadData");
  Result (*unload_module)(cuda::Module) = library.required("cuModuleUnload");
  Result (*find_function)(cuda::Function*, cuda::Module, const char*) = library.required("cuModuleGetFunction");
  Result (*find_symbol)(cuda::Address*, size_t*, cuda::Module, const char*) = library.required("cuModuleGetGlobal_v2");
  Result (*set_function_attribute)(cuda::Function, int, int) = library.required("cuFuncSetAttribute");
  Result (*parameter_info)(cuda::Function, size_t, size_t*, size_t*) = library.optional("cuFuncGetParamInfo");

  Result (*allocate)(cuda::Address*, size_t) = library.required("cuMemAlloc_v2");
  Result (*free)(cuda::Address) = library.required("cuMemFree_v2");
  Result (*allocate_pinned)(void**, size_t) = library.required("cuMemAllocHost_v2");
  Result (*free_pinned)(void*) = library.required("cuMemFreeHost");
  Result (*upload)(cuda::Address, const void*, size_t, cuda::Stream) = library.required("cuMemcpyHtoDAsync_v2");
  Result (*download)(void*, cuda::Address, size_t, cuda::Stream) = library.required("cuMemcpyDtoHAsync_v2");

  // Grid, block, dynamic shared bytes, stream, parameters, extra.
  Result (*launch)(cuda::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cuda::Stream,
                   void**, void**) = library.required("cuLaunchKernel");
  Result (*query)(cuda::Stream) = library.required("cuStreamQuery");
  Result (*synchronize)(cuda::Stream) = library.required("cuStreamSynchronize");
};

}  // namespace warpdiff
