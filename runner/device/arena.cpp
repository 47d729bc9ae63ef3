#include "runner/device/arena.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {
namespace {

constexpr size_t kAlignment = 256;  // As cuMemAlloc's.
constexpr size_t kGuardBytes = 512;
constexpr uint8_t kGuard = 0xa5;
constexpr size_t kSmallestArena = size_t{8} << 20;

constexpr size_t aligned(size_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

bool is_buffer(const ArgumentView& argument) { return argument.kind != Argument::Kind::kValue; }

size_t space_for(const ArgumentView& argument) {
  return aligned(argument.size) + (is_buffer(argument) ? 2 * kGuardBytes : 0);
}

ByteView fill(uint8_t* start, size_t size, ByteView contents) {
  std::ranges::fill(std::span(start, size).subspan(contents.size()), 0);
  std::ranges::copy(contents, start);
  return {start, size};
}

bool is_intact(const uint8_t* guard, size_t size) {
  return std::all_of(guard, guard + size, [](uint8_t byte) { return byte == kGuard; });
}

}  // namespace

void Arena::reserve(size_t size) {
  if (size <= capacity_) return;
  if (capacity_ > 0) {
    driver_.check(driver_.free(device_), "freeing device memory");
    driver_.check(driver_.free_pinned(host_), "freeing pinned memory");
  }
  capacity_ = std::max(size + size / 4, kSmallestArena);
  void* pinned = nullptr;
  driver_.check(driver_.allocate(&device_, capacity_), "allocating device memory");
  driver_.check(driver_.allocate_pinned(&pinned, capacity_), "allocating pinned memory");
  host_ = static_cast<uint8_t*>(pinned);
}

void Arena::lay_out(const LaunchView& launch) {
  size_t rest_size = 0;
  buffers_size_ = 0;
  for (const ArgumentView& argument : launch.arguments)
    (is_buffer(argument) ? buffers_size_ : rest_size) += space_for(argument);
  for (const SymbolView& symbol : launch.symbols) rest_size += aligned(symbol.contents.size());
  reserve(buffers_size_ + rest_size);

  arguments_.clear();
  parameters_ = {};
  symbols_.clear();
  uint8_t* next_buffer = host_;
  uint8_t* next_value = host_ + buffers_size_;
  for (const ArgumentView& argument : launch.arguments) {
    if (is_buffer(argument)) {
      uint8_t* start = std::fill_n(next_buffer, kGuardBytes, kGuard);
      next_buffer += space_for(argument);
      std::fill(start + argument.size, next_buffer, kGuard);
      arguments_.push_back(fill(start, argument.size, argument.contents));
      parameters_.add_pointer(device_ + (start - host_), argument.is_field);
    } else {
      arguments_.push_back(fill(next_value, argument.size, argument.contents));
      parameters_.add_value(arguments_.back(), argument.is_field);
      next_value += space_for(argument);
    }
  }
  for (const SymbolView& symbol : launch.symbols) {
    symbols_.push_back(fill(next_value, symbol.contents.size(), symbol.contents));
    next_value += aligned(symbol.contents.size());
  }
}

cuda::Result Arena::upload() const {
  return buffers_size_ == 0 ? cuda::kSuccess : driver_.upload(device_, host_, buffers_size_, nullptr);
}

cuda::Result Arena::download() const {
  return buffers_size_ == 0 ? cuda::kSuccess : driver_.download(host_, device_, buffers_size_, nullptr);
}

std::optional<std::string> Arena::broken_guard(const LaunchView& launch) const {
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if (!is_buffer(launch.arguments[index])) continue;
    const ByteView buffer = arguments_[index];
    const size_t padding = aligned(buffer.size()) - buffer.size();
    if (!is_intact(buffer.data() - kGuardBytes, kGuardBytes)) return fmt::format("before argument {}", index);
    if (!is_intact(buffer.data() + buffer.size(), padding + kGuardBytes))
      return fmt::format("after argument {}", index);
  }
  return std::nullopt;
}

}  // namespace warpdiff
