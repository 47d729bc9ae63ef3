#pragma once

#include "generator/sweep/chain.h"

namespace warpdiff {

// One whose run-time values are the kernel's inputs.
Chain chain_on_inputs(Draft& draft, const Vocabulary& vocabulary);

// Adds one test: a random chain that is bare, inside control flow, or beside others that share its values.
void add_chain_in_some_setting(Draft& draft, const Vocabulary& vocabulary);

}  // namespace warpdiff
