#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace warpdiff {

using Bytes = std::vector<uint8_t>;

// The stack that a thread needs for any valid program; the driver cannot work it out for recursion or indirect calls.
inline constexpr size_t kStackBytes = 8192;

// An int in a module that launches from the device. It is zero unless the device runtime has refused a launch.
inline constexpr std::string_view kLaunchErrorSymbol = "launch_error";

struct Argument {
  enum class Kind : uint8_t { kValue, kInput, kOutput };  // The last two are pointers to buffers.
  Kind kind = Kind::kValue;
  size_t size = 0;
  Bytes contents = {};    // Empty for a buffer of zeros.
  bool is_field = false;  // It follows the argument before it inside one parameter, which is a struct.
};

struct SymbolContents {
  std::string symbol;
  Bytes contents;
};

// One kernel launch, down to its bytes.
struct Launch {
  std::string kernel;
  std::array<uint32_t, 3> grid = {1, 1, 1};
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<Argument> arguments = {};
  std::vector<SymbolContents> symbols = {};  // Filled before the launch.
};

// The output buffers after a launch, in the order of the arguments.
using Outputs = std::vector<Bytes>;

// Stands for the outputs where only their equality matters. Never stored.
using Digest = uint64_t;
Digest digest_of(const Outputs& outputs);
// Takes in one more buffer, starting from 0.
Digest extend_digest(Digest digest, std::span<const uint8_t> buffer);

}  // namespace warpdiff
