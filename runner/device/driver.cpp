#include "runner/device/driver.h"

#include <fmt/format.h>

#include "runner/machine_error.h"

namespace warpdiff {

std::string Driver::name_of(Result result) const {
  const char* name = nullptr;
  if (error_name(result, &name) == cuda::kSuccess) return name;
  return fmt::format("CUDA error {}", static_cast<int>(result));
}

void Driver::check(Result result, std::string_view action) const {
  if (result != cuda::kSuccess) throw MachineError(fmt::format("{} while {}", name_of(result), action));
}

}  // namespace warpdiff
