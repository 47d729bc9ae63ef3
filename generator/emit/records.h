#pragma once

#include <string>

#include "generator/emit/emit.h"

namespace warpdiff {

// The definitions of the program's records.
std::string emit_records(const Program& program, ModuleSlot slot = {});

// The braced contents of a constant or of an argument.
std::string emit_initialiser(const Program& program, const Variable& variable);

}  // namespace warpdiff
