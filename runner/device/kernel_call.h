#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runner/device/argument_spec.h"

namespace warpdiff {

// How a user's kernel is called.
struct KernelCall {
  std::array<uint32_t, 3> grid = {2, 1, 1};
  std::array<uint32_t, 3> block = {64, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<ArgumentSpec> arguments = {};
};

// From --grid, --block ("2", "8,8") and each --arg. What is empty keeps its default. A file's name counts from
// `folder`. InputError names the flag that is wrong.
KernelCall parse_kernel_call(std::string_view grid, std::string_view block, std::span<const std::string> arguments,
                             const std::filesystem::path& folder = {});

// One launch for each input set, the same in every run; a single launch if the call leaves no input open.
std::vector<Launch> launches_of(const KernelCall& call, const std::string& kernel);

struct ElementDifference {
  size_t argument = 0;  // In KernelCall::arguments.
  size_t index = 0;
  Word first = 0;
  Word second = 0;
};

// Where two runs of one launch differ, in order. All NaNs are equal.
std::vector<ElementDifference> differing_elements(const KernelCall& call, const Outputs& first, const Outputs& second);

}  // namespace warpdiff
