#pragma once

#include "generator/ir/type.h"
#include "generator/launch/launch.h"

namespace warpdiff {

// Element `index` of a buffer of `type`. Zero past the end, so an empty buffer reads as the zeros it stands for.
Word element_of(const Bytes& buffer, Scalar type, size_t index);

// The unsigned type in which the contents of a variable of this type can be written out bit for bit.
Scalar bits_type(const Type& type);

}  // namespace warpdiff
