#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/scalar.h"
#include "generator/launch/elements.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// One --arg, in the order of the kernel's parameters. TYPE is a scalar's name, such as u32 or f64.
//   TYPE=VALUE                           passed by value; several values make a packed struct or vector
//   in:TYPE:COUNT[=VALUES]               a buffer that is read; boundary-rich unless values are given
//   out:TYPE:COUNT[=VALUES]              a buffer that is compared; zeroed unless values are given
//   inout:TYPE:COUNT[=VALUES]            a buffer that is compared; boundary-rich unless values are given
//   symbol:NAME:TYPE:COUNT[=VALUES]      fills a __constant__ or __device__ variable; not a parameter
// VALUES are separated by commas, and repeat to fill COUNT elements. One that starts with 0x gives the bits.
struct ArgumentSpec {
  enum class Role : uint8_t { kValue, kIn, kOut, kInOut, kSymbol };
  Role role = Role::kValue;
  Scalar type = Scalar::kU32;
  size_t count = 1;
  std::vector<Word> values = {};
  std::string symbol = {};

  bool operator==(const ArgumentSpec&) const = default;
};

// How a user's kernel is called. The defaults suit k(const unsigned* in, unsigned* out).
struct KernelCall {
  std::array<uint32_t, 3> grid = {2, 1, 1};
  std::array<uint32_t, 3> block = {64, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<ArgumentSpec> arguments = {{.role = ArgumentSpec::Role::kIn, .count = 4096},
                                         {.role = ArgumentSpec::Role::kOut, .count = 4096}};
};

// From --grid, --block ("2", "8,8") and each --arg. What is empty keeps its default, and so do the parameters if only
// symbols are given. InputError names the flag that is wrong.
KernelCall parse_kernel_call(std::string_view grid, std::string_view block, std::span<const std::string> arguments);

// InputError unless the call fits a kernel with parameters of these sizes.
void check_call(const KernelCall& call, std::span<const size_t> parameter_sizes);

// One launch for each input set, the same in every run; a single launch if the call leaves no input open.
std::vector<Launch> launches_of(const KernelCall& call, const std::string& kernel, int input_sets = 8);

struct ElementDifference {
  size_t argument = 0;  // In KernelCall::arguments.
  size_t index = 0;
  Scalar type = Scalar::kU32;
  Word first = 0;
  Word second = 0;
};

// Where two runs of one launch differ, in order. All NaNs are equal.
std::vector<ElementDifference> differing_elements(const KernelCall& call, const Outputs& first, const Outputs& second);

}  // namespace warpdiff
