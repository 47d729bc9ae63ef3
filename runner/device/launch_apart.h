#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/launch/launch.h"
#include "runner/device/driver.h"

// Launching for compute-sanitizer. The executor keeps all buffers in one allocation, which would hide overruns from it.
namespace warpdiff {

inline constexpr std::string_view kLaunchApartRole = "launch-apart";

// Starts the driver on the first visible GPU.
void start_first_gpu(const Driver& driver);

// Gives each buffer an allocation of its own, launches and waits. MachineError if any call fails.
void launch_apart(const Driver& driver, cuda::Module module, Launch launch);

// Writes the work to `file`, and gives the command of a process that does it with `launch_from_file`.
std::vector<std::string> command_to_launch(const Bytes& cubin, std::span<const Launch> launches,
                                           const std::filesystem::path& file);
void launch_from_file(const std::filesystem::path& file);

}  // namespace warpdiff
