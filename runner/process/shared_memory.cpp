#include "runner/process/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

namespace warpdiff {

SharedMemory::~SharedMemory() { unmap(); }

void SharedMemory::unmap() {
  if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
  mapped_ = {};
}

std::span<uint8_t> SharedMemory::first(size_t size) {
  if (size > mapped_.size()) {
    unmap();
    const size_t capacity = std::bit_ceil(size);
    const auto length = static_cast<off_t>(capacity);
    if (lseek(file_.get(), 0, SEEK_END) < length && ftruncate(file_.get(), length) != 0)
      system_call_failed("ftruncate");
    void* address = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
    if (address == MAP_FAILED) system_call_failed("mmap");
    mapped_ = {static_cast<uint8_t*>(address), capacity};
  }
  return mapped_.first(size);
}

}  // namespace warpdiff
