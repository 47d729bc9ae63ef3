#pragma once

#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "generator/launch/launch.h"

// Messages between a supervisor and its workers. Both are the same program, so plain values travel as their bytes.
// Any other struct travels once a function `fields_of` beside it ties its members.

namespace warpdiff {

using ByteView = std::span<const uint8_t>;

template <typename T>
concept WireSequence =
    requires(T sequence) { sequence.resize(0); } || std::is_same_v<T, std::span<typename T::element_type>>;

template <typename T>
concept WirePlain = std::is_trivially_copyable_v<T> && !WireSequence<T> && !requires(T value) { fields_of(value); };

class WireWriter {
 public:
  // With no destination it only counts.
  explicit WireWriter(uint8_t* destination = nullptr) : destination_(destination) {}

  [[nodiscard]] size_t size() const { return size_; }

  template <typename... Values>
  void write(const Values&... values) {
    (write_one(values), ...);
  }

 private:
  template <typename T>
  void write_one(const T& value) {
    if constexpr (WirePlain<T>) {
      append(&value, sizeof(value));
    } else if constexpr (WireSequence<T>) {
      write_one(value.size());
      if constexpr (WirePlain<typename T::value_type>) {
        append(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (const auto& element : value) write_one(element);
      }
    } else {
      // One fields_of serves reading and writing.
      std::apply([this](const auto&... fields) { this->write(fields...); }, fields_of(const_cast<T&>(value)));
    }
  }

  void append(const void* data, size_t size) {
    if (destination_ != nullptr && size > 0) std::memcpy(destination_ + size_, data, size);
    size_ += size;
  }

  uint8_t* destination_;
  size_t size_ = 0;
};

class WireReader {
 public:
  explicit WireReader(ByteView message) : rest_(message) {}

  // A ByteView reads what was written as Bytes, and points into the message.
  template <typename... Values>
  void read(Values&... values) {
    (read_one(values), ...);
  }

  template <typename T>
  T next() {
    T value{};
    read_one(value);
    return value;
  }

 private:
  template <typename T>
  void read_one(T& value) {
    if constexpr (WirePlain<T>) {
      copy_to(&value, sizeof(value));
    } else if constexpr (std::is_same_v<T, ByteView>) {
      value = take(next<size_t>());
    } else if constexpr (WireSequence<T>) {
      value.resize(next<size_t>());
      if constexpr (WirePlain<typename T::value_type>) {
        copy_to(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (auto& element : value) read_one(element);
      }
    } else {
      std::apply([this](auto&... fields) { this->read(fields...); }, fields_of(value));
    }
  }

  ByteView take(size_t size) {
    if (size > rest_.size()) throw std::length_error("a message between processes is cut short");
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  void copy_to(void* destination, size_t size) {
    if (size > 0) std::memcpy(destination, take(size).data(), size);
  }

  ByteView rest_;
};

template <typename... Values>
size_t wire_size(const Values&... values) {
  WireWriter counter;
  counter.write(values...);
  return counter.size();
}

}  // namespace warpdiff
