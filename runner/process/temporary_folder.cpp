#include "runner/process/temporary_folder.h"

#include <fmt/format.h>

#include <cstdlib>

#include "runner/machine_error.h"

namespace warpdiff {

TemporaryFolder::TemporaryFolder() {
  const char* named = std::getenv("TMPDIR");
  const std::filesystem::path parent = named != nullptr && *named != 0 ? named : "/tmp";
  std::string name = absolute(parent / "warpdiff-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw MachineError(fmt::format("cannot make a temporary folder in {}: {}; set TMPDIR to a folder that is writable",
                                   parent.string(), std::generic_category().message(errno)));
  }
  path_ = name;
}

}  // namespace warpdiff
