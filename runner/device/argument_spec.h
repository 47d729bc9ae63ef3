#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "generator/launch/launch.h"
#include "runner/device/element_type.h"

namespace warpdiff {

// One --arg. docs/replay.md has its forms.
struct ArgumentSpec {
  enum class Role : uint8_t { kValue, kIn, kOut, kInOut, kSymbol, kAsKernelUses };
  // kGiven repeats `contents` as often as fits, or is all zeros.
  enum class Fill : uint8_t { kGiven, kBoundaryRich, kOrdinary };

  Role role = Role::kValue;
  ElementType type = {};
  size_t count = 1;
  Fill fill = Fill::kGiven;
  Bytes contents = {};
  std::filesystem::path file = {};  // Where those came from, if not from the command line.
  std::string symbol = {};
  bool is_field = false;  // See Argument.

  [[nodiscard]] size_t bytes() const { return count * type.bytes(); }
  [[nodiscard]] bool is_buffer() const { return role != Role::kValue && role != Role::kSymbol; }
  [[nodiscard]] bool is_compared() const { return role == Role::kOut || role == Role::kInOut; }
  // What it takes up among the kernel's parameters.
  [[nodiscard]] size_t passed_bytes() const { return is_buffer() ? sizeof(void*) : role == Role::kValue ? bytes() : 0; }
  // As parse_argument reads it.
  [[nodiscard]] std::string text() const;
};

// A file's name counts from `folder`. Throws InputError.
ArgumentSpec parse_argument(std::string_view text, const std::filesystem::path& folder = {});

// A number from 1 to `largest`, or InputError.
size_t parse_count(std::string_view text, size_t largest);
std::vector<std::string_view> split_at(std::string_view text, char separator);

}  // namespace warpdiff
