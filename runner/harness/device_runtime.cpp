#include "runner/harness/device_runtime.h"

#include <fmt/format.h>

#include "generator/text/text.h"
#include "runner/harness/harness.h"
#include "runner/machine_error.h"

namespace warpdiff {

std::optional<std::string> why_no_child_launches(const Toolkit& toolkit) {
  if (toolkit.has_device_runtime()) return std::nullopt;
  return fmt::format(
      "child launches need libcudadevrt.a and nvJitLink {} or newer in {}; the full CUDA toolkit has both",
      toolkit.name(), toolkit.nvrtc.parent_path().string());
}

std::optional<std::string> why_gpu_refuses_children(const Testbed& testbed) {
  try {
    const Outcome outcome =
        Harness(testbed).observe(simplest_child_launch(), {}, testbed.mode(kOptimisedBuild), {.in_bulk = true}).outcome;
    return outcome.verdict == Verdict::kInvalid ? std::optional(outcome.signature) : std::nullopt;
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

const Program& simplest_child_launch() {
  static const Program program = parse(R"(warpdiff 1
buffer u32 out[1]
child c(u32* p) {
  p[0] = 1:u32
}
kernel {
  @launch(1:u32, 1:u32) c(&out[0])
}
)",
                                       "the simplest child launch");
  return program;
}

}  // namespace warpdiff
