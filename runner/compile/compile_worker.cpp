#include "runner/compile/compile_worker.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "runner/compile/nvjitlink.h"
#include "runner/compile/nvrtc.h"
#include "runner/process/crash_site.h"

namespace warpdiff {
namespace {

// NVRTC lifts the stack limit as far as it may. Endless recursion should then end in a crash, and not fill the machine.
void cap_stack() {
  constexpr rlim_t kLargestStack = rlim_t{256} << 20;
  rlimit limit = {};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, kLargestStack);
  setrlimit(RLIMIT_STACK, &limit);
}

// Each compile frees what the next allocates again. Handing it back to the kernel in between costs page faults.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
}

}  // namespace

void serve_compiles(Channel& channel, const std::filesystem::path& library) {
  cap_stack();
  keep_freed_memory();
  // Every core compiles, and all of them wait whenever the one executor has to wait for a core.
  std::ignore = nice(5);
  const Nvrtc nvrtc(library);
  // -G puts the current folder into the PTX unescaped, where a quote in its name would fail every compile.
  std::filesystem::current_path("/");
  const NvrtcDescription description = nvrtc.describe();
  channel.send(description);
  while (auto message = channel.receive()) {
    const auto input = message->next<ToolInput>();
    // If this compile kills the process, stderr should hold only its last words, and the handlers should be ours.
    std::ignore = ftruncate(STDERR_FILENO, 0);
    report_crash_sites();
    channel.send(input.linker.empty() ? nvrtc.compile(input) : link(input, description.version));
  }
}

}  // namespace warpdiff
