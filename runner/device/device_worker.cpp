#include "runner/device/device_worker.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "runner/device/launcher.h"
#include "runner/machine_error.h"
#include "runner/process/shared_memory.h"
#include "runner/process/worker.h"

namespace warpdiff {
namespace {

// The driver API tells only the CUDA version. The release, such as 580.65.06, is on the kernel module's first line.
std::string driver_release() {
  std::ifstream file("/proc/driver/nvidia/version");
  for (std::string word; file >> word && word != "GCC";) {
    if (word.find('.') != std::string::npos && word.find_first_not_of("0123456789.") == std::string::npos) return word;
  }
  return "unknown release";
}

std::optional<std::string> uuid_of(const Driver& driver, int index) {
  cuda::Device device = 0;
  std::array<uint8_t, 16> uuid = {};
  if (driver.device_at(&device, index) != cuda::kSuccess || driver.device_uuid(uuid.data(), device) != cuda::kSuccess) {
    return std::nullopt;
  }
  return fmt::format("{:02x}", fmt::join(uuid, ""));
}

int index_now(const Driver& driver, const std::string& gpu) {
  const std::string uuid = gpu.substr(gpu.find(':') + 1);
  if (uuid.empty()) return std::stoi(gpu);
  int count = 0;
  driver.check(driver.init(0), "starting the driver");
  driver.check(driver.device_count(&count), "looking for it");
  for (int index = 0; index < count; ++index) {
    if (uuid_of(driver, index) == uuid) return index;
  }
  throw MachineError("the driver no longer lists it");
}

Gpu describe_gpu(const Driver& driver, int index) {
  constexpr std::string_view kAction = "asking about a GPU";
  cuda::Device device = 0;
  std::array<char, 256> name = {};
  int major = 0;
  int minor = 0;
  driver.check(driver.device_at(&device, index), kAction);
  driver.check(driver.device_name(name.data(), name.size() - 1, device), kAction);
  driver.check(driver.device_attribute(&major, cuda::kComputeCapabilityMajor, device), kAction);
  driver.check(driver.device_attribute(&minor, cuda::kComputeCapabilityMinor, device), kAction);
  int mode = 0;
  int mps = 0;
  driver.check(driver.device_attribute(&mode, cuda::kComputeMode, device), kAction);
  driver.device_attribute(&mps, cuda::kMpsEnabled, device);  // Older drivers cannot tell.
  return {.index = index,
          .name = name.data(),
          .arch = major * 10 + minor,
          .uuid = uuid_of(driver, index).value_or(""),
          .compute_mode = static_cast<ComputeMode>(mode),
          .is_under_mps = mps == 1};
}

}  // namespace

void serve_survey(Channel& channel) {
  const Driver driver;
  GpuSurvey survey;
  int version = 0;
  driver.check(driver.version(&version), "asking for the driver's version");
  const int major = version / 1000;
  const int minor = version % 1000 / 10;
  survey.cuda_version = major * 100 + minor;
  survey.driver = fmt::format("{} (CUDA {}.{})", driver_release(), major, minor);

  int count = 0;
  cuda::Result result = driver.init(0);
  if (result == cuda::kSuccess) result = driver.device_count(&count);
  for (int index = 0; index < count; ++index) survey.gpus.push_back(describe_gpu(driver, index));
  if (count == 0)
    survey.why_none = "the driver reports " + driver.name_of(result == cuda::kSuccess ? cuda::kNoDevice : result);
  channel.send(survey);
  channel.receive();  // See GpuSurvey::process.
}

void serve_launches(Channel& channel, const std::string& gpu) {
  unsetenv("CUDA_LAUNCH_BLOCKING");  // A hang must come after the launch call, where it is timed.
  SharedMemory batches(Descriptor(kWorkerSharedFile, "a worker's shared file"));
  const Driver driver;
  Launcher launcher(index_now(driver, gpu));
  channel.send();

  bool want_outputs = false;
  Bytes cubin;
  std::vector<LaunchView> launches;
  while (auto request = channel.receive()) {
    WireReader(batches.first(request->next<size_t>())).read(want_outputs, cubin, launches);
    launcher.load(cubin);
    for (const LaunchView& launch : launches) {
      std::optional<RunResult> result = launcher.start(launch);
      if (!result) {
        channel.send(LaunchProgress::kRunning);
        result = launcher.finish(launch, want_outputs);
      }
      channel.send(LaunchProgress::kDone, *result);
      if (poisons_context(*result)) return;
    }
    launcher.unload();
  }
}

}  // namespace warpdiff
