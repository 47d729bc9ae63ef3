#pragma once

#include "generator/ir/program.h"

// What reduction puts in place of the values that it takes away.
namespace warpdiff {

Expr constant_one(Scalar type);

// Gives each plain scalar that might be read before it is set a first value: an input in the kernel, else 1.
void initialise_locals(Program& program, Function& function);

}  // namespace warpdiff
