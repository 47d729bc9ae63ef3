#pragma once

#include <span>
#include <string>

#include "generator/ir/program.h"

namespace warpdiff {

// Device code for NVRTC or nvcc, with only the helpers and includes that it uses. Many programs share one module
// because a compile has a fixed cost. A module of one program is that program as people should read it.
std::string emit_module(std::span<const Program* const> programs);
std::string emit(const Program& program);

// A program's place in a module.
struct ModuleSlot {
  size_t position = 0;
  size_t count = 1;
};

// The symbol of the kernel or global with that IR name. The kernel of a module of one is "k".
std::string symbol_name(std::string_view name, ModuleSlot slot);

}  // namespace warpdiff
