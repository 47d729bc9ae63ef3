#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "generator/launch/launch.h"

namespace warpdiff {

struct RunOptions {
  bool want_outputs = false;
  // For each kernel. Waiting for other threads, starting the driver and loading the module do not count.
  std::chrono::milliseconds timeout = std::chrono::seconds(1);
};

// The error of a launch that was refused for that reason.
inline constexpr std::string_view kNoChildLaunches =
    "this GPU allows no child launches, as under MPS (CUDA_ERROR_CDP_NOT_SUPPORTED)";

struct RunResult {
  enum class Status : uint8_t {
    kRan,
    kLoadFailed,
    kFaulted,  // Includes a write just outside a buffer.
    kHung,
    kRefused,  // The launch does not fit the kernel: its name, shape, arguments or symbols. Nothing ran.
  };
  using enum Status;

  Status status = kRan;
  Digest digest = 0;  // Equals digest_of(outputs), wanted or not.
  Outputs outputs;
  std::string error;  // The same in every run, such as "CUDA_ERROR_ILLEGAL_ADDRESS".
};

}  // namespace warpdiff
