// usage: compile_with_nvrtc SOURCE CUBIN FLAG...
// Some bugs show only through NVRTC, and not through nvcc.
#include <nvrtc.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  std::ifstream file(argv[1]);
  const std::string source((std::istreambuf_iterator<char>(file)), {});
  std::vector<const char*> flags(argv + 3, argv + argc);
  bool is_relocatable = false;
  for (const char* flag : flags) is_relocatable |= flag == std::string("-rdc=true");

  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  flags.insert(flags.end(), {"--device-int128", "-w"});
  if (100 * major + minor >= 1204 && !is_relocatable) flags.push_back("--minimal");
  if (100 * major + minor >= 1209) flags.push_back("--no-cache");

  nvrtcProgram program;
  if (!file || nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS)
    return 2;
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(flags.size()), flags.data());
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, 0);
  nvrtcGetProgramLog(program, &log[0]);
  std::fputs(log.c_str(), stdout);
  if (result != NVRTC_SUCCESS) return 1;

  nvrtcGetCUBINSize(program, &size);
  std::string cubin(size, 0);
  nvrtcGetCUBIN(program, &cubin[0]);
  return std::ofstream(argv[2], std::ios::binary) << cubin << std::flush ? 0 : 2;
}
