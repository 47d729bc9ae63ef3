#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/device/device_worker.h"
#include "runner/device/parameters.h"

namespace warpdiff {

// All buffers of a launch, between guards, in one block of device memory with a pinned twin on the host: one copy
// takes them up and one brings them back. The block is reused, and lasts as long as the process.
class Arena {
 public:
  explicit Arena(const Driver& driver) : driver_(driver) {}

  // Fills the host's side. The GPU must be idle.
  void lay_out(const LaunchView& launch);

  [[nodiscard]] cuda::Result upload() const;
  [[nodiscard]] cuda::Result download() const;

  // For the launch call.
  void** parameters() { return parameters_.pointers(); }
  [[nodiscard]] ByteView argument(size_t index) const { return arguments_[index]; }
  [[nodiscard]] ByteView symbol(size_t index) const { return symbols_[index]; }

  // Where the first changed guard is, such as "after argument 1".
  [[nodiscard]] std::optional<std::string> broken_guard(const LaunchView& launch) const;

 private:
  void reserve(size_t size);

  const Driver& driver_;
  uint8_t* host_ = nullptr;
  cuda::Address device_ = 0;
  size_t capacity_ = 0;
  size_t buffers_size_ = 0;  // Values and symbols follow, on the host only.
  std::vector<ByteView> arguments_;
  std::vector<ByteView> symbols_;
  Parameters parameters_;
};

}  // namespace warpdiff
