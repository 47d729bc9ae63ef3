#pragma once

#include "generator/gen/context.h"

// A recipe adds all the ingredients of one seed class to the top level of the kernel, while the whole block is there.
// It fixes only what the class needs: the rest is drawn, or left to the ordinary rules.
namespace warpdiff::gen {

void add_shared_pointer_return(Context& context);
void add_inlined_float_negate(Context& context);
void add_child_launch_register_cap(Context& context);
void add_constant_table_unroll(Context& context);
void add_dead_return_barrier(Context& context);

}  // namespace warpdiff::gen
