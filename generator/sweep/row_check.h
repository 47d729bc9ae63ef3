#pragma once

#include <string>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

// Programs in which each thread applies the row once and stores the result in the only output: one program, or several
// if an operand is a literal. Every pair of boundary values of the first two operands occurs, as far as their domains
// allow; all else is boundary-rich.
std::vector<Program> row_checks(const Op& op);

// "name(0x1, 0x2)": what that thread of one of those programs computes.
std::string describe_row_check(const Program& check, uint32_t thread);

}  // namespace warpdiff
