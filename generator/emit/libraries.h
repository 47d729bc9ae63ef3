#pragma once

#include <string>

#include "generator/ir/program.h"

// What the spellings of the toolkit's own libraries put in the place of rows.
namespace warpdiff::emitter {

// Patterns in which $0, $1... are the operands. Empty if the row keeps its own.
std::string library_operation(const Program& program, const Op& op);
std::string library_intrinsic(const Program& program, const Function& around, const Intrinsic& intrinsic);

// What those need at the start of the kernel.
std::string library_prologue(const Program& program);

// Whether the local is declared as a cuda::std::array.
bool is_std_array(const Program& program, const Variable& local, bool is_only_indexed);

}  // namespace warpdiff::emitter
