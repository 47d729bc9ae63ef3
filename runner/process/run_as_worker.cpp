#include "runner/process/run_as_worker.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "runner/compile/compile_worker.h"
#include "runner/device/device_worker.h"
#include "runner/device/launch_apart.h"
#include "runner/guide/guide_worker.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

void serve(std::string_view role, const std::string& argument) {
  if (role == kLaunchApartRole) return launch_from_file(argument);
  Channel channel(Descriptor(dup(kWorkerSocket), "a worker's socket"));
  if (role == kCompileRole) serve_compiles(channel, argument);
  if (role == kExecuteRole) serve_launches(channel, argument);
  if (role == kSurveyRole) serve_survey(channel);
  if (role == kGuideRole) serve_guidance(channel, argument);
}

}  // namespace

std::optional<int> run_as_worker(int argc, char** argv) {
  if (argc != 4 || argv[1] != kWorkerFlag) {
    std::signal(SIGCHLD, SIG_DFL);  // Were it left ignored by our parent, how a worker ended would be lost.
    // For the workers: NVRTC is about an eighth faster with its heap on huge pages. Read only when a process starts.
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", 0);
    return std::nullopt;
  }
  prctl(PR_SET_NAME, "warpdiff-worker");
  try {
    serve(argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "\n{}\n", error.what());
    _exit(kWorkerGaveUp);  // The exit handlers of a driver in trouble may never return.
  }
}

}  // namespace warpdiff
