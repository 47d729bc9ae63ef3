#include "runner/compile/nvjitlink.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "runner/compile/toolkit.h"
#include "runner/machine_error.h"
#include "runner/process/shared_library.h"

namespace warpdiff {
namespace {

constexpr int kCubinInput = 1;
constexpr int kLtoIrInput = 3;
constexpr int kLibraryInput = 6;

struct OpaqueLink;
using Handle = OpaqueLink*;

struct NvJitLink {
  // Every release exports its functions under the first version of its series.
  [[nodiscard]] SharedLibrary::Symbol find(std::string_view name) const {
    return library.required(fmt::format("__nvJitLink{}_{}_0", name, major));
  }

  SharedLibrary library;
  int major;
  int (*create)(Handle*, uint32_t, const char**) = find("Create");
  int (*destroy)(Handle*) = find("Destroy");
  int (*add_data)(Handle, int, const void*, size_t, const char*) = find("AddData");
  int (*add_file)(Handle, int, const char*) = find("AddFile");
  int (*complete)(Handle) = find("Complete");
  int (*cubin_size)(Handle, size_t*) = find("GetLinkedCubinSize");
  int (*cubin)(Handle, void*) = find("GetLinkedCubin");
  int (*ptx_size)(Handle, size_t*) = find("GetLinkedPtxSize");
  int (*ptx)(Handle, void*) = find("GetLinkedPtx");
  int (*log_size)(Handle, size_t*) = find("GetErrorLogSize");
  int (*log)(Handle, char*) = find("GetErrorLog");
};

void check(int result, std::string_view action) {
  if (result != 0) throw MachineError(fmt::format("nvJitLink could not {} (error {})", action, result));
}

std::string error_log(const NvJitLink& api, Handle handle) {
  size_t size = 0;
  check(api.log_size(handle, &size), "give its log");
  std::string log(size + 1, '\0');
  if (size > 0) check(api.log(handle, log.data()), "give its log");
  std::erase(log, '\0');
  return log;
}

template <typename Buffer>
Buffer fetch_linked(Handle handle, int (*get_size)(Handle, size_t*), int (*get_data)(Handle, void*)) {
  size_t size = 0;
  check(get_size(handle, &size), "give its result");
  Buffer buffer(size, 0);
  check(get_data(handle, buffer.data()), "give its result");
  return buffer;
}

ToolOutput link_once(const NvJitLink& api, const ToolInput& input, const std::vector<std::string>& flags) {
  const auto is_given = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
  std::vector<const char*> options(flags.size());
  std::ranges::transform(flags, options.begin(), &std::string::c_str);
  Handle handle = nullptr;
  check(api.create(&handle, options.size(), options.data()), "start");
  const std::unique_ptr<Handle, decltype(api.destroy)> owner(&handle, api.destroy);

  const int kind = is_given("-lto") ? kLtoIrInput : kCubinInput;
  check(api.add_data(handle, kind, input.code.data(), input.code.size(), "kernel"), "read NVRTC's output");
  if (const Bytes& more = input.second_file; !more.empty())
    check(api.add_data(handle, kind, more.data(), more.size(), "second"), "read NVRTC's output");
  if (input.code.find("__cudaCDP") != std::string::npos) {
    const std::filesystem::path runtime = std::filesystem::path(input.linker).replace_filename(kDeviceRuntimeFile);
    check(api.add_file(handle, kLibraryInput, runtime.c_str()), "read " + runtime.string());
  }
  if (api.complete(handle) != 0) return {.log = "nvJitLink " + error_log(api, handle)};
  if (!is_given("-ptx")) return {.binary = fetch_linked<Bytes>(handle, api.cubin_size, api.cubin)};
  auto ptx = fetch_linked<std::string>(handle, api.ptx_size, api.ptx);
  std::erase(ptx, '\0');
  return {.ptx = std::move(ptx)};
}

}  // namespace

ToolOutput link(const ToolInput& input, int toolkit_version) {
  const NvJitLink api = {.library = SharedLibrary(input.linker), .major = toolkit_version / 100};
  ToolOutput output = link_once(api, input, input.flags);
  if (!input.want_ptx || output.binary.empty()) return output;
  std::vector<std::string> for_ptx = input.flags;
  for_ptx.emplace_back("-ptx");
  output.ptx = link_once(api, input, for_ptx).ptx;
  return output;
}

}  // namespace warpdiff
