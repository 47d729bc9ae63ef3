#include "runner/compile/nvjitlink.h"

#include <fmt/format.h>

#include <memory>

#include "runner/compile/toolkit.h"
#include "runner/machine_error.h"
#include "runner/process/shared_library.h"

namespace warpdiff {
namespace {

constexpr int kCubinInput = 1;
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
  int (*log_size)(Handle, size_t*) = find("GetErrorLogSize");
  int (*log)(Handle, char*) = find("GetErrorLog");
};

void check(int result, std::string_view action) {
  if (result != 0) throw MachineError(fmt::format("nvJitLink could not {} (error {})", action, result));
}

bool launches_kernels(const Bytes& cubin) {
  return std::string_view(reinterpret_cast<const char*>(cubin.data()), cubin.size()).find("__cudaCDP") !=
         std::string_view::npos;
}

std::string error_log(const NvJitLink& api, Handle handle) {
  size_t size = 0;
  check(api.log_size(handle, &size), "give its log");
  std::string log(size + 1, '\0');
  if (size > 0) check(api.log(handle, log.data()), "give its log");
  std::erase(log, '\0');
  return log;
}

}  // namespace

void link(const std::filesystem::path& library, int toolkit_version, int arch, NvrtcOutput& output) {
  const NvJitLink api = {.library = SharedLibrary(library), .major = toolkit_version / 100};
  const std::string target = fmt::format("-arch=sm_{}", arch);
  const char* option = target.c_str();
  Handle handle = nullptr;
  check(api.create(&handle, 1, &option), "start");
  const std::unique_ptr<Handle, decltype(api.destroy)> owner(&handle, api.destroy);

  fmt::print(stderr, "{}", kLinkingNote);
  const Bytes relocatable = std::exchange(output.cubin, {});
  check(api.add_data(handle, kCubinInput, relocatable.data(), relocatable.size(), "kernel"), "read NVRTC's cubin");
  if (launches_kernels(relocatable)) {
    const std::filesystem::path runtime = library.parent_path() / kDeviceRuntimeFile;
    check(api.add_file(handle, kLibraryInput, runtime.c_str()), "read " + runtime.string());
  }
  if (api.complete(handle) != 0) {
    output.log += "\nnvJitLink " + error_log(api, handle);
    return;
  }
  size_t size = 0;
  check(api.cubin_size(handle, &size), "give its cubin");
  output.cubin.resize(size);
  check(api.cubin(handle, output.cubin.data()), "give its cubin");
}

}  // namespace warpdiff
