// A libnvJitLink for tests. It forwards to the one that WARPDIFF_REAL_NVJITLINK names, unless WARPDIFF_FAKE_NVJITLINK
// says `crash` or `error`.

#include <dlfcn.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "runner/fakes/script.h"

namespace {

constexpr std::string_view kErrorLog = "error   : Undefined reference to '_Z2f0j' in 'kernel'\n";
constexpr int kInternalError = 6;

std::string cubin;
bool has_failed = false;

template <typename... Args>
int forward(const char* name, Args... args) {
  static void* const real = dlopen(std::getenv("WARPDIFF_REAL_NVJITLINK"), RTLD_NOW | RTLD_DEEPBIND);
  return reinterpret_cast<int (*)(Args...)>(dlsym(real, name))(args...);
}

bool says(const char* action) {
  return warpdiff::fakes::script_says("WARPDIFF_FAKE_NVJITLINK", action, {.code = cubin});
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the names are nvJitLink's.
extern "C" {

int __nvJitLinkAddData_13_0(void* link, int kind, const char* data, size_t size, const char* name) {
  cubin.assign(data, size);
  return forward(__func__, link, kind, data, size, name);
}

int __nvJitLinkComplete_13_0(void* link) {
  if (says("crash")) std::raise(SIGSEGV);
  has_failed = says("error");
  return has_failed ? kInternalError : forward(__func__, link);
}

int __nvJitLinkGetErrorLogSize_13_0(void* link, size_t* size) {
  *size = kErrorLog.size();
  return has_failed ? 0 : forward(__func__, link, size);
}

int __nvJitLinkGetErrorLog_13_0(void* link, char* log) {
  if (has_failed) std::memcpy(log, kErrorLog.data(), kErrorLog.size());
  return has_failed ? 0 : forward(__func__, link, log);
}

int __nvJitLinkCreate_13_0(void** link, uint32_t count, const char** flags) {
  return forward(__func__, link, count, flags);
}
int __nvJitLinkDestroy_13_0(void** link) { return forward(__func__, link); }
int __nvJitLinkAddFile_13_0(void* link, int kind, const char* path) { return forward(__func__, link, kind, path); }
int __nvJitLinkGetLinkedCubinSize_13_0(void* link, size_t* size) { return forward(__func__, link, size); }
int __nvJitLinkGetLinkedCubin_13_0(void* link, void* linked) { return forward(__func__, link, linked); }
int __nvJitLinkGetLinkedPtxSize_13_0(void* link, size_t* size) { return forward(__func__, link, size); }
int __nvJitLinkGetLinkedPtx_13_0(void* link, void* linked) { return forward(__func__, link, linked); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
