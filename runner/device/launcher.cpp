#include "runner/device/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "runner/machine_error.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;

constexpr std::array kBadModule = {cuda::kInvalidImage,           cuda::kInvalidPtx,
                                   cuda::kInvalidSource,          cuda::kSharedObjectSymbolNotFound,
                                   cuda::kSharedObjectInitFailed, cuda::kNotFound};
constexpr std::array kBadLaunch = {cuda::kInvalidValue, cuda::kLaunchOutOfResources, cuda::kInvalidClusterSize};
// Such as the device runtime, where GPUs are shared or virtual.
constexpr std::array kUnavailable = {cuda::kNotPermitted, cuda::kNotSupported};
constexpr std::array kFaults = {cuda::kIllegalAddress,     cuda::kAssert,
                                cuda::kHardwareStackError, cuda::kIllegalInstruction,
                                cuda::kMisalignedAddress,  cuda::kInvalidAddressSpace,
                                cuda::kInvalidPc,          cuda::kLaunchFailed,
                                cuda::kTensorMemoryLeak};

bool is_among(cuda::Result result, std::span<const cuda::Result> results) {
  return std::ranges::count(results, result) > 0;
}

RunResult refusal(std::string reason) { return {.status = RunResult::kRefused, .error = std::move(reason)}; }

}  // namespace

Launcher::Launcher(int gpu) {
  cuda::Device device = 0;
  driver_.check(driver_.init(0), "starting the driver");
  driver_.check(driver_.device_at(&device, gpu), "looking for it");
  driver_.check(driver_.set_context_flags(device, cuda::kScheduleBlockingSync), "setting up a context");
  driver_.enter_context(device);
  driver_.check(driver_.set_limit(cuda::kLimitStackSize, kStackBytes), "reserving the threads' stacks");
}

void Launcher::load(const Bytes& cubin) {
  load_result_ = cubin.empty() ? cuda::kInvalidImage : driver_.load_module(&module_, cubin.data());
}

void Launcher::unload() {
  if (load_result_ == cuda::kSuccess) driver_.check(driver_.unload_module(module_), "unloading a module");
}

RunResult Launcher::load_failure(cuda::Result result) const {
  if (result == cuda::kNoBinaryForGpu) throw MachineError("it cannot run code built for this --arch");
  if (result == cuda::kChildLaunchesNotSupported) return refusal(std::string(kNoChildLaunches));
  if (is_among(result, kUnavailable)) return refusal(driver_.name_of(result));
  if (!is_among(result, kBadModule)) driver_.check(result, "loading a module");
  return {.status = RunResult::kLoadFailed, .error = driver_.name_of(result)};
}

RunResult Launcher::run_failure(cuda::Result result) const {
  if (result == cuda::kLaunchTimeout) return {.status = RunResult::kHung, .error = std::string(kHangError)};
  if (result == cuda::kChildLaunchesNotSupported) return load_failure(result);
  if (!is_among(result, kFaults)) driver_.check(result, "running a kernel");
  return {.status = RunResult::kFaulted, .error = driver_.name_of(result)};
}

// The launch call reads as many bytes as the kernel declares, whatever it is given.
std::optional<std::string> Launcher::parameter_mismatch(cuda::Function function, const LaunchView& launch) const {
  if (driver_.parameter_info == nullptr) return std::nullopt;  // Before CUDA 12.4.
  std::vector<size_t> passed;
  for (const ArgumentView& argument : launch.arguments) {
    if (!argument.is_field) passed.push_back(0);
    passed.back() += argument.kind == Argument::Kind::kValue ? argument.size : sizeof(cuda::Address);
  }
  const size_t given = passed.size();
  size_t count = 0;
  for (;; ++count) {
    size_t offset = 0;
    size_t size = 0;
    const cuda::Result result = driver_.parameter_info(function, count, &offset, &size);
    if (result == cuda::kInvalidValue) break;
    if (result != cuda::kSuccess) return std::nullopt;  // The driver cannot tell.
    if (count == given) return fmt::format("the kernel has more than {} parameters", given);
    if (passed[count] != size) return fmt::format("parameter {} has {} bytes, not {}", count, size, passed[count]);
  }
  if (count < given) return fmt::format("the kernel has {} parameters, not {}", count, given);
  return std::nullopt;
}

std::optional<RunResult> Launcher::fill_symbols(const LaunchView& launch) {
  launch_error_.reset();
  for (size_t index = 0; index < launch.symbols.size(); ++index) {
    const std::string& name = launch.symbols[index].symbol;
    const ByteView contents = arena_.symbol(index);
    cuda::Address address = 0;
    size_t size = 0;
    const cuda::Result result = driver_.find_symbol(&address, &size, module_, name.c_str());
    if (result == cuda::kNotFound) return refusal(fmt::format("the module has no variable {}", name));
    if (result != cuda::kSuccess) return load_failure(result);
    if (contents.size() > size) return refusal(fmt::format("{} has {} bytes, not {}", name, size, contents.size()));
    driver_.check(driver_.upload(address, contents.data(), contents.size(), nullptr), "filling a variable");
    if (name == kLaunchErrorSymbol) launch_error_ = address;
  }
  return std::nullopt;
}

cuda::Result Launcher::enqueue(cuda::Function function, const LaunchView& launch) {
  if (launch.dynamic_shared_bytes > 0) {
    // More than 48 KB in all must be asked for.
    const cuda::Result result = driver_.set_function_attribute(function, cuda::kMaxDynamicSharedBytes,
                                                               static_cast<int>(launch.dynamic_shared_bytes));
    if (result != cuda::kSuccess) return result;
  }
  driver_.check(arena_.upload(), "copying inputs");
  return driver_.launch(function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                        launch.block[2], launch.dynamic_shared_bytes, nullptr, arena_.parameters(), nullptr);
}

std::optional<RunResult> Launcher::start(const LaunchView& launch) {
  if (load_result_ != cuda::kSuccess) return load_failure(load_result_);
  if (launch.kernel.empty()) {  // Only a look-up of its symbols is wanted.
    arena_.lay_out(launch);
    const std::optional<RunResult> failure = fill_symbols(launch);
    driver_.check(wait(), "filling a variable");
    return failure.value_or(RunResult());
  }
  cuda::Function function = nullptr;
  const cuda::Result found = driver_.find_function(&function, module_, launch.kernel.c_str());
  if (found == cuda::kNotFound) return refusal(fmt::format("the module has no kernel {}", launch.kernel));
  if (found != cuda::kSuccess) return load_failure(found);  // The driver loads each kernel when it is first asked for.
  if (auto mismatch = parameter_mismatch(function, launch)) return refusal(std::move(*mismatch));
  if (std::ranges::any_of(launch.arguments, [](const auto& given) { return given.contents.size() > given.size; })) {
    return refusal("an argument's contents exceed its size");
  }

  arena_.lay_out(launch);
  std::optional<RunResult> failure = fill_symbols(launch);
  if (!failure) {
    const cuda::Result result = enqueue(function, launch);
    if (result == cuda::kSuccess) return std::nullopt;
    if (is_among(result, kFaults)) return run_failure(result);
    failure = is_among(result, kBadLaunch) ? refusal(driver_.name_of(result)) : load_failure(result);
  }
  driver_.check(wait(), "copying inputs");  // Copies may still be reading the arena.
  return failure;
}

// Most kernels end sooner than a sleeping thread wakes on a machine whose cores are all compiling.
cuda::Result Launcher::wait() const {
  const auto patience = std::chrono::steady_clock::now() + 300us;
  cuda::Result result = driver_.query(nullptr);
  while (result == cuda::kNotReady && std::chrono::steady_clock::now() < patience) result = driver_.query(nullptr);
  return result == cuda::kSuccess || result == cuda::kNotReady ? driver_.synchronize(nullptr) : result;
}

int32_t Launcher::device_launch_error() const {
  int32_t error = 0;
  if (!launch_error_) return error;
  driver_.check(driver_.download(&error, *launch_error_, sizeof error, nullptr), "reading a variable");
  driver_.check(wait(), "reading a variable");
  return error;
}

RunResult Launcher::finish(const LaunchView& launch, bool want_outputs) {
  cuda::Result status = arena_.download();
  if (status == cuda::kSuccess) status = wait();
  if (status != cuda::kSuccess) return run_failure(status);
  if (const int32_t error = device_launch_error()) {
    if (error == cuda::kChildLaunchesNotSupported) return load_failure(cuda::kChildLaunchesNotSupported);
    return refusal(fmt::format("a launch from the device failed with error {}", error));
  }
  if (const auto place = arena_.broken_guard(launch))
    return {.status = RunResult::kFaulted, .error = "write " + *place};

  RunResult result;
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (launch.arguments[index].kind != Argument::Kind::kOutput) continue;
    const ByteView buffer = arena_.argument(index);
    result.digest = extend_digest(result.digest, buffer);
    if (want_outputs) result.outputs.emplace_back(buffer.begin(), buffer.end());
  }
  return result;
}

}  // namespace warpdiff
