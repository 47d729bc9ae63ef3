#pragma once

#include <filesystem>
#include <optional>

#include "generator/launch/launch.h"
#include "runner/device/element_type.h"

namespace warpdiff {

inline constexpr size_t kLargestBuffer = size_t{256} << 20;

struct DataFile {
  Bytes contents;                   // Little-endian, in the order in which the array lay in memory.
  std::optional<ElementType> type;  // If the file says, and warpdiff has it.
  size_t element_bytes = 0;         // If the file says.
};

// A NumPy array, or else raw bytes. Throws InputError.
DataFile read_data_file(const std::filesystem::path& file);

}  // namespace warpdiff
