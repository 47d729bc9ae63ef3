#include "runner/device/driver.h"

#include <fmt/format.h>

#include <thread>

#include "corpus/stopwatch.h"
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

void Driver::enter_context(cuda::Device device) const {
  // In exclusive-process mode, the context of a process that was just killed may still be in the way.
  constexpr double kPatienceSeconds = 5;
  cuda::Context context = nullptr;
  for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    const Result result = retain_context(&context, device);
    if (result != cuda::kDeviceUnavailable) {
      check(result, "creating a context");
      break;
    }
    if (waited.seconds() > kPatienceSeconds) {
      throw MachineError(name_of(result) + ": its compute mode admits no further process (see `warpdiff doctor`)");
    }
  }
  check(set_context(context), "creating a context");
}

}  // namespace warpdiff
