#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "runner/ptx/dataflow.h"

// What a kernel's PTX tells of how to launch it.
namespace warpdiff {

// A parameter, or a field of one that is a struct.
struct ParameterSlot {
  enum class Use : uint8_t { kNone, kValue, kPointer };

  size_t parameter = 0;
  size_t offset = 0;
  size_t size = 0;
  Use use = Use::kNone;
  std::string type = {};  // Of the value, or of what it points to, as --arg names it.

  // For a pointer. One that cannot be followed counts as read and written.
  bool is_read = false;
  bool is_written = false;
  bool holds_indices = false;  // What it points to goes into addresses without a bound.
  PtxNames registers = {};     // Those that may point into its buffer.
};

struct KernelSignature {
  std::vector<ParameterSlot> slots;  // They cover all bytes of all parameters, in order.
  std::optional<std::array<uint32_t, 3>> required_block = {};
  std::optional<std::array<uint32_t, 3>> largest_block = {};
  std::optional<std::array<uint32_t, 3>> cluster = {};
  bool has_dynamic_shared = false;
  bool has_static_shared = false;
};

// Nothing if the PTX has no kernel of that symbol.
std::optional<KernelSignature> signature_of(const PtxListing& listing, std::string_view kernel);

}  // namespace warpdiff
