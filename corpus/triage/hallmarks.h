#pragma once

#include "corpus/finding.h"

// What is unusual about a reduced form of wrong code. Two forms that have one such mark in common are likely one bug.
namespace warpdiff {

// The constants and repeated operands that the uncommon operations of its cause could not be reduced without.
Labels oddities_of(const Example& example);

// The families of each chain of three operations down from the root of its cause, if none is a mere conversion.
Labels top_chains_of(const Example& example);

// The uncommon operations whose result must be hidden from its consumer to cure it.
Labels producers_of(const Example& example);

// The operations of its cause, if it fails only while an unrelated output is computed too.
Labels fragile_operations_of(const Example& example);

}  // namespace warpdiff
