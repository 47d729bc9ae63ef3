#pragma once

#include <vector>

#include "generator/ir/program.h"

// Purity as Function defines it, for valid programs.
namespace warpdiff {

// `function` is one of the program's, or one that is about to join them. Takes time in proportion to the program.
bool is_pure(const Program& program, const Function& function);

// The same where `earlier` holds the answers for the functions before it.
bool is_pure(const Program& program, const Function& function, const std::vector<bool>& earlier);

// One answer for each of program.functions.
std::vector<bool> pure_functions(const Program& program);

}  // namespace warpdiff
