#pragma once

#include <chrono>
#include <optional>

#include "runner/process/descriptor.h"
#include "runner/process/wire.h"

namespace warpdiff {

// One end of a socket that carries whole messages.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // Does nothing if the other end is gone; the next receive says so.
  template <typename... Values>
  void send(const Values&... values) {
    const size_t size = wire_size(values...);
    outgoing_.resize(sizeof(size) + size);
    WireWriter(outgoing_.data()).write(size, values...);
    flush();
  }

  // The next message, valid until the one after. Nothing at the timeout, or once the other end is gone.
  std::optional<WireReader> receive(std::optional<std::chrono::milliseconds> timeout = std::nullopt);

  [[nodiscard]] bool closed() const { return closed_; }

 private:
  void flush();
  [[nodiscard]] bool readable_within(std::chrono::milliseconds timeout) const;
  bool read_exactly(void* destination, size_t size);

  Descriptor socket_;
  Bytes outgoing_;
  Bytes incoming_;
  bool closed_ = false;
};

}  // namespace warpdiff
