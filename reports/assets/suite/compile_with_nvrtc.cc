// usage: compile_with_nvrtc SOURCE OUTPUT -arch=TARGET FLAG...
// Some bugs show only through NVRTC, and not through nvcc. The output is PTX for a compute_ target, else a cubin.
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#ifdef HAS_NVJITLINK
#include <nvJitLink.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

template <typename Handle, typename GetSize, typename GetData>
std::string fetch(Handle handle, GetSize get_size, GetData get_data) {
  size_t size = 0;
  get_size(handle, &size);
  std::string data(size, 0);
  get_data(handle, &data[0]);
  return data;
}

// NVRTC opens this by its bare name, which finds nothing in some packagings unless it is already loaded.
void load_builtins(int major, int minor) {
  Dl_info nvrtc = {};
  char file[PATH_MAX] = {};
  if (dladdr(dlsym(RTLD_NEXT, "nvrtcVersion"), &nvrtc) == 0 || realpath(nvrtc.dli_fname, file) == nullptr) return;
  const std::string path = file;
  const std::string name = "/libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
  dlopen((path.substr(0, path.rfind('/')) + name).c_str(), RTLD_NOW);
}

// Null on failure.
nvrtcProgram compile(const std::string& source, std::vector<const char*> flags, const char* last_flag = nullptr) {
  if (last_flag != nullptr) flags.push_back(last_flag);
  nvrtcProgram program = nullptr;
  if (nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS) return nullptr;
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
  std::fputs(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str(), stdout);
  return result == NVRTC_SUCCESS ? program : nullptr;
}

// Empty on failure.
std::string link_and_optimise(const std::vector<std::string>& files, const std::vector<const char*>& flags) {
#ifdef HAS_NVJITLINK
  std::vector<const char*> options = {flags.front(), "-lto", "-fma=0"};
  std::copy_if(flags.begin(), flags.end(), std::back_inserter(options),
               [](const std::string& flag) { return flag.find("-Xptxas=") == 0; });
  nvJitLinkHandle link = nullptr;
  if (nvJitLinkCreate(&link, options.size(), options.data()) != NVJITLINK_SUCCESS) return "";
  for (const std::string& file : files)
    nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, file.data(), file.size(), "kernel");
  if (nvJitLinkComplete(link) == NVJITLINK_SUCCESS) {
    return fetch(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
  }
  std::fputs(fetch(link, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog).c_str(), stdout);
#endif
  return "";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  std::ifstream file(argv[1]);
  const std::string source((std::istreambuf_iterator<char>(file)), {});
  std::vector<const char*> flags(argv + 3, argv + argc);
  const auto is_given = [&](const std::string& flag) { return std::count(flags.begin(), flags.end(), flag) > 0; };

  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  load_builtins(major, minor);
  flags.insert(flags.end(), {"--device-int128", "-w"});
  if (source.find("auto") != std::string::npos) flags.push_back("-default-device");  // For generic lambdas.
  if (source.find("#include <") != std::string::npos) {
    flags.insert(flags.end(), {"-I" CUDA_HEADERS, "-I" CUDA_HEADERS "/cccl"});
  } else if (100 * major + minor >= 1204 && !is_given("-rdc=true")) {
    flags.push_back("--minimal");
  }
  if (100 * major + minor >= 1209) flags.push_back("--no-cache");

  if (!file) return 2;
  const bool has_two_files = is_given("-dlto") && source.find("#if PART") != std::string::npos;
  nvrtcProgram program = compile(source, flags, has_two_files ? "-DPART=1" : nullptr);
  nvrtcProgram second = has_two_files ? compile(source, flags, "-DPART=2") : program;
  if (program == nullptr || second == nullptr) return 1;

  std::string output = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  if (is_given("-dlto")) {
    std::vector<std::string> files = {fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR)};
    if (has_two_files) files.push_back(fetch(second, nvrtcGetLTOIRSize, nvrtcGetLTOIR));
    output = link_and_optimise(files, flags);
  } else if (output.empty()) {
    output = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX).c_str();
  }
  if (output.empty()) return 1;
  return std::ofstream(argv[2], std::ios::binary) << output << std::flush ? 0 : 2;
}
