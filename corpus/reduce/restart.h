#pragma once

#include "generator/ir/program.h"

// Steps that make a program larger, so that reduction can then get further. Each gives back a program that it cannot
// change.
namespace warpdiff {

// Each `for` loop of one or two trips that nothing jumps out of, written out. The meaning stays the same.
Program with_short_loops_unrolled(Program program);

// A kernel for one thread, with each of many threads given seeded inputs of its own.
Program on_many_inputs(Program program);

}  // namespace warpdiff
