#pragma once

#include <functional>
#include <vector>

#include "generator/ir/program.h"

// Follows a function's plain locals: the scalars and pointers that are only ever read and assigned by name.
namespace warpdiff {

// Whether a statement without a body does anything beyond setting a plain local.
using HasEffect = std::function<bool(const Stmt&)>;

// Removes what neither has an effect nor feeds one, and says whether there was any. Doing so may expose more.
bool remove_dead_statements(const Program& program, Function& function, const HasEffect& has_effect);

// The plain scalars among its locals that might be read before they are set.
std::vector<Variable> locals_read_unset(const Program& program, Function& function);

}  // namespace warpdiff
