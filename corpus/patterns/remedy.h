#pragma once

#include <map>

#include "corpus/patterns/pattern.h"
#include "generator/ir/program.h"

namespace warpdiff {

// Remedies by the address of the Expr, Stmt, Function, global Variable or Spelling that each applies to.
using Treatment = std::map<const void*, Remedy>;

// Whether an opaque remedy can go around this value.
bool can_be_opaque(const Expr& value);
// Whether kNoUnroll would change this statement.
bool may_unroll(const Stmt& stmt);

// The treatment's addresses must be inside `program`. Its meaning stays the same.
void treat(Program& program, const Treatment& treatment);

}  // namespace warpdiff
