#pragma once

#include <span>
#include <vector>

#include "runner/device/driver.h"

namespace warpdiff {

// What a launch call is handed: each parameter's bytes, put together from the arguments.
class Parameters {
 public:
  void add_value(std::span<const uint8_t> bytes, bool is_field) {
    if (!is_field) contents_.emplace_back();
    contents_.back().insert(contents_.back().end(), bytes.begin(), bytes.end());
  }
  void add_pointer(cuda::Address address, bool is_field) {
    add_value({reinterpret_cast<const uint8_t*>(&address), sizeof address}, is_field);
  }

  void** pointers() {
    pointers_.clear();
    for (std::vector<uint8_t>& bytes : contents_) pointers_.push_back(bytes.data());
    return pointers_.data();
  }

 private:
  std::vector<std::vector<uint8_t>> contents_;
  std::vector<void*> pointers_;
};

}  // namespace warpdiff
