#pragma once

#include "generator/gen/context.h"

namespace warpdiff::gen {

// A record that the host can fill: a vector, or a struct with no bit-field or class in it.
bool has_plain_records(const Context& context);
Type plain_record(Context& context);

// The type of a record that can be read here, and that is not a class.
bool has_record_in_scope(const Context& context);
Type record_in_scope(Context& context);

}  // namespace warpdiff::gen
