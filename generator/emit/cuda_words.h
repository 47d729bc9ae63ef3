#pragma once

#include <string>
#include <string_view>

#include "generator/emit/emit.h"
#include "generator/ir/program.h"

// How the IR's names, types and constants are written in CUDA.
namespace warpdiff {

// A variable, function or field. It is changed unless it is sure to mean nothing in CUDA, and no two come out alike.
std::string cuda_name(std::string_view name);
// The same for a name at module level.
std::string cuda_name(std::string_view name, ModuleSlot slot);

// Without the extents, which follow the name: "const unsigned*" and "[2][3]".
std::string cuda_type(const Program& program, const Type& type, ModuleSlot slot = {});
std::string cuda_extents(const Type& type);

// An expression of exactly that type and value. It may start with a sign or a cast.
std::string cuda_literal(Scalar type, Word bits);
// The same value where it must be a constant expression and converts by itself: in an initialiser or a case.
std::string cuda_initialiser(Scalar type, Word bits);

}  // namespace warpdiff
