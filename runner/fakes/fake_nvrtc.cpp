// A libnvrtc for tests. It forwards to the one that WARPDIFF_REAL_NVRTC names, unless WARPDIFF_FAKE_NVRTC says:
//   crash, crash-elsewhere, crash-in-libc, abort, overflow   die by a signal
//   hang                                                     never return
//   internal-error, bare-error, reject, out-of-memory        fail with such a log
//   exit                                                     exit as NVRTC 12.0 does on an LLVM error
//   killed                                                   receive SIGKILL
//   debug                                                    compile with -G
//   newer                                                    give 90 as its minor version

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "runner/fakes/script.h"

namespace {

using Strings = const char* const*;

constexpr int kCompilationError = 6;

std::string source;
std::string scripted_log;
volatile int* volatile nowhere = nullptr;
volatile size_t opaque_size = 64;

template <typename Result = int, typename... Args>
Result forward(const char* name, Args... args) {
  static void* const real = dlopen(std::getenv("WARPDIFF_REAL_NVRTC"), RTLD_NOW | RTLD_DEEPBIND);
  return reinterpret_cast<Result (*)(Args...)>(dlsym(real, name))(args...);
}

void recurse() {
  std::array<volatile char, 1024> frame = {};
  if (opaque_size > 0) recurse();
  frame[0] = frame[1];
}

void misbehave(const warpdiff::fakes::Situation& situation) {
  const auto says = [&](const char* action) { return script_says("WARPDIFF_FAKE_NVRTC", action, situation); };
  if (says("crash")) *nowhere = 1;
  if (says("crash-elsewhere")) nowhere[1] = 2;
  if (says("crash-in-libc")) std::memset(const_cast<int*>(nowhere), 0, opaque_size);
  if (says("abort")) std::abort();
  if (says("overflow")) recurse();
  if (says("hang")) warpdiff::fakes::hang();
  if (says("killed")) std::raise(SIGKILL);
  if (says("exit")) {
    std::fputs("LLVM ERROR: Cannot select: t17\n", stderr);
    std::exit(1);
  }
  if (says("internal-error")) scripted_log = "ptxas fatal   : (C7907) Internal compiler error.\n";
  if (says("bare-error")) scripted_log = " Error: unsupported operation\n";
  if (says("reject")) scripted_log = "kernel.cu(3): error: expected an expression\n";
  if (says("out-of-memory")) scripted_log = "ptxas fatal   : Memory allocation failure\n";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVRTC's.
extern "C" {

int nvrtcCreateProgram(void** program, const char* text, const char* name, int count, Strings texts, Strings names) {
  source = text;
  scripted_log.clear();
  return forward(__func__, program, text, name, count, texts, names);
}

int nvrtcCompileProgram(void* program, int count, Strings flags) {
  std::vector given(flags, flags + count);
  const warpdiff::fakes::Situation situation = {
      .is_debug = std::ranges::count(given, std::string_view("-G")) > 0, .code = source, .flags = given};
  misbehave(situation);
  if (script_says("WARPDIFF_FAKE_NVRTC", "debug", situation)) given.push_back("-G");
  if (!scripted_log.empty()) return kCompilationError;
  return forward(__func__, program, static_cast<int>(given.size()), given.data());
}

int nvrtcGetProgramLogSize(void* program, size_t* size) {
  *size = scripted_log.size() + 1;
  return scripted_log.empty() ? forward(__func__, program, size) : 0;
}

int nvrtcGetProgramLog(void* program, char* log) {
  std::memcpy(log, scripted_log.c_str(), scripted_log.size() + 1);
  return scripted_log.empty() ? forward(__func__, program, log) : 0;
}

const char* nvrtcGetErrorString(int result) { return forward<const char*>(__func__, result); }
int nvrtcVersion(int* major, int* minor) {
  const int result = forward(__func__, major, minor);
  if (warpdiff::fakes::script_says("WARPDIFF_FAKE_NVRTC", "newer", {})) *minor = 90;
  return result;
}
int nvrtcGetNumSupportedArchs(int* count) { return forward(__func__, count); }
int nvrtcGetSupportedArchs(int* archs) { return forward(__func__, archs); }
int nvrtcDestroyProgram(void** program) { return forward(__func__, program); }
int nvrtcAddNameExpression(void* program, const char* name) { return forward(__func__, program, name); }
int nvrtcGetLoweredName(void* program, const char* name, const char** out) {
  return forward(__func__, program, name, out);
}
int nvrtcGetPTXSize(void* program, size_t* size) { return forward(__func__, program, size); }
int nvrtcGetPTX(void* program, char* ptx) { return forward(__func__, program, ptx); }
int nvrtcGetCUBINSize(void* program, size_t* size) { return forward(__func__, program, size); }
int nvrtcGetCUBIN(void* program, char* cubin) { return forward(__func__, program, cubin); }
int nvrtcGetLTOIRSize(void* program, size_t* size) { return forward(__func__, program, size); }
int nvrtcGetLTOIR(void* program, char* code) { return forward(__func__, program, code); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
