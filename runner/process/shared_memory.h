#pragma once

#include <cstdint>
#include <span>

#include "runner/process/descriptor.h"

namespace warpdiff {

// A memory file that a supervisor and its worker both map. It only grows.
class SharedMemory {
 public:
  explicit SharedMemory(Descriptor file) : file_(std::move(file)) {}
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // Invalidates earlier results.
  std::span<uint8_t> first(size_t size);

  [[nodiscard]] const Descriptor& file() const { return file_; }

 private:
  void unmap();

  Descriptor file_;
  std::span<uint8_t> mapped_;
};

}  // namespace warpdiff
