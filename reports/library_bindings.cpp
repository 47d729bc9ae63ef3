#include "reports/library_bindings.h"

#include <fmt/format.h>

#include <array>
#include <regex>

namespace warpdiff {
namespace {

constexpr std::string_view kLoader = R"(// CUDA's libraries are loaded by name, so that any C++ compiler can build this.
void* load(const char* library, const char* function) {{
  void* handle = dlopen(library, RTLD_NOW);
  if (void* found = handle ? dlsym(handle, function) : nullptr) return found;
  puts(dlerror());
  exit({});
}}
)";

struct Binding {
  std::string_view name;
  std::string_view parameters;  // Handles and addresses are void*.
  bool is_second_version = false;
};

constexpr auto kBindings = std::to_array<Binding>({
    {"nvrtcVersion", "int*, int*"},
    {"nvrtcCreateProgram", "void**, const char*, const char*, int, void*, void*"},
    {"nvrtcCompileProgram", "void*, int, const char* const*"},
    {"nvrtcGetProgramLogSize", "void*, size_t*"},
    {"nvrtcGetProgramLog", "void*, char*"},
    {"nvrtcGetPTXSize", "void*, size_t*"},
    {"nvrtcGetPTX", "void*, char*"},
    {"nvrtcGetLTOIRSize", "void*, size_t*"},
    {"nvrtcGetLTOIR", "void*, char*"},
    {"nvrtcGetCUBINSize", "void*, size_t*"},
    {"nvrtcGetCUBIN", "void*, char*"},
    {"nvJitLinkCreate", "void**, unsigned, const char**"},
    {"nvJitLinkAddData", "void*, int, const void*, size_t, const char*"},
    {"nvJitLinkAddFile", "void*, int, const char*"},
    {"nvJitLinkComplete", "void*"},
    {"nvJitLinkGetErrorLogSize", "void*, size_t*"},
    {"nvJitLinkGetErrorLog", "void*, char*"},
    {"nvJitLinkGetLinkedCubinSize", "void*, size_t*"},
    {"nvJitLinkGetLinkedCubin", "void*, void*"},
    {"cuInit", "unsigned"},
    {"cuDevicePrimaryCtxRetain", "void**, int"},
    {"cuCtxSetCurrent", "void*"},
    {"cuCtxSetLimit", "int, size_t"},
    {"cuModuleLoadData", "void**, const void*"},
    {"cuModuleGetFunction", "void**, void*, const char*"},
    {"cuModuleGetGlobal", "void**, size_t*, void*, const char*", true},
    {"cuMemAlloc", "void*, size_t", true},
    {"cuMemcpyHtoD", "void*, const void*, size_t", true},
    {"cuMemcpyDtoH", "void*, const void*, size_t", true},
    {"cuLaunchKernel", "void*, int, int, int, int, int, int, int, void*, void**, void**"},
    {"cuCtxSynchronize", ""},
});

}  // namespace

std::string bindings_for(std::string_view host_code, const LibraryNames& names) {
  std::string text = fmt::format(kLoader, kReproCannotLoad);
  for (const auto& [name, parameters, is_second_version] : kBindings) {
    if (!std::regex_search(host_code.begin(), host_code.end(), std::regex(fmt::format("{}[(,)]", name)))) continue;
    std::string library = name.starts_with("cu") ? "libcuda.so.1" : names.nvrtc;
    std::string symbol = fmt::format("{}{}", name, is_second_version ? "_v2" : "");
    if (name.starts_with("nvJitLink")) {
      library = fmt::format("libnvJitLink.so.{}", names.major);
      symbol = fmt::format("__{}_{}_0", name, names.major);
    }
    text += fmt::format("auto {} = (int (*)({}))load({:?}, \"{}\");\n", name, parameters, library, symbol);
  }
  return text;
}

}  // namespace warpdiff
