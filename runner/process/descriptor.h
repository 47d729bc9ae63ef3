#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace warpdiff {

// Throws a MachineError with errno's meaning.
[[noreturn]] void system_call_failed(std::string_view call);

class Descriptor {
 public:
  Descriptor() = default;
  // Owns what `call` just returned; MachineError if that is a failure.
  Descriptor(int fd, std::string_view call);
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_ = -1;
};

// A file with no name, in memory. Unlike a pipe it never blocks its writer.
Descriptor memory_file();

std::string contents_of(const Descriptor& file);

}  // namespace warpdiff
