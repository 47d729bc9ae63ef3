#include "runner/process/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "runner/machine_error.h"

namespace warpdiff {

SharedLibrary::SharedLibrary(const std::filesystem::path& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw MachineError(dlerror());
}

SharedLibrary::Symbol SharedLibrary::required(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  if (address == nullptr) throw MachineError(file().string() + " has no function " + name);
  return Symbol(address);
}

SharedLibrary::Symbol SharedLibrary::optional(const std::string& name) const {
  return Symbol(dlsym(handle_, name.c_str()));
}

std::filesystem::path SharedLibrary::file() const {
  link_map* map = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &map) != 0) throw MachineError(dlerror());
  return std::filesystem::canonical(map->l_name);
}

}  // namespace warpdiff
