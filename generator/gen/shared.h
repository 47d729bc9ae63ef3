#pragma once

#include <functional>

#include "generator/gen/context.h"

// Shared memory is used in phases between barriers. In each, a variable is read by all threads, or each element is
// one thread's own, or it is an accumulator.
namespace warpdiff::gen {

// Code that runs again must wait for the readers of its last run.
void wait_for_earlier_readers(Context& context);
// A different number below the block size in each thread.
Expr permuted_thread(Context& context);
bool can_size_at_launch(const Context& context);

// New shared memory, not yet in scope.
Object declare_shared(Context& context, Type type, Storage storage = Storage::kShared, bool is_volatile = false);
// Likewise an array with an element for each thread.
Object declare_block_array(Context& context, const Type& element);
// An element of such an array that no other thread gets from the same expression.
Expr own_element(Context& context, const Object& array);
// True in one thread of the block, mostly the first.
Expr is_one_thread(Context& context);

// New shared memory that the block has filled and that all its threads may now read.
Object& publish_array(Context& context, Scalar type);
// Likewise a scalar or a few of them, written by some of the threads. Needs branches.
Object& publish_small(Context& context, Scalar type);

// What `fill` adds, with `shared` and every pointer that could lead to it out of scope; then a barrier.
void add_write_phase(Context& context, Object& shared, const std::function<void()>& fill);

// Some threads leave the kernel, and the rest go on through barriers. The convergence is divergent afterwards.
void add_return_before_barrier(Context& context);

}  // namespace warpdiff::gen
