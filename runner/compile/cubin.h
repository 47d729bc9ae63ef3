#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/launch/launch.h"

namespace warpdiff {

struct CubinKernel {
  std::string symbol;  // For Launch::kernel.
  std::string name;    // As the source spells it, without parameters: "k", "ns::scale<4>".
  std::vector<size_t> parameter_sizes;
};

Bytes read_cubin(const std::filesystem::path& file);

// The machine code of each section.
std::vector<std::span<const uint8_t>> code_sections(const Bytes& cubin);

struct CubinFunction {
  std::string symbol;
  std::string section;  // The function that its section is named after, which is often its kernel.
  std::span<const uint8_t> code;
};

// The same code, with the functions that share a section apart.
std::vector<CubinFunction> functions_in(const Bytes& cubin);

// As in CubinKernel::name.
std::string source_name(const std::string& symbol);

// Sorted by name.
std::vector<CubinKernel> kernels_in(const Bytes& cubin);

// The kernel with that name or symbol. With no name: the only kernel, else the one called k.
// InputError, listing the kernels, if that is not exactly one.
CubinKernel choose_kernel(const Bytes& cubin, std::string_view name);

}  // namespace warpdiff
