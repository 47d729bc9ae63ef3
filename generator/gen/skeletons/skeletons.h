#pragma once

// The shapes of kernels that people write. Each takes about the room that the context has, and up to 20 KiB of
// shared memory.
namespace warpdiff::gen {

struct Context;
class Scaffold;

// In tiles.cpp.
void add_matrix_product(Context& context, Scaffold& with);
void add_stencil(Context& context, Scaffold& with);
void add_transpose(Context& context, Scaffold& with);

// In collectives.cpp.
void add_reduction(Context& context, Scaffold& with);
void add_scan(Context& context, Scaffold& with);
void add_sorting_network(Context& context, Scaffold& with);
void add_histogram(Context& context, Scaffold& with);

// In words.cpp.
void add_quantised_dot(Context& context, Scaffold& with);
void add_hash_rounds(Context& context, Scaffold& with);
void add_multiword(Context& context, Scaffold& with);
void add_state_machine(Context& context, Scaffold& with);

}  // namespace warpdiff::gen
