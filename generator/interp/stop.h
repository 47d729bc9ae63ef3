#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "generator/interp/lanes.h"
#include "generator/ir/expr.h"

// The two ways in which a run ends without an answer. Neither leaves interpret().
namespace warpdiff::interp {

struct Undefined : std::runtime_error {
  Undefined(Lane lane, const std::string& cause, const Expr* where)
      : std::runtime_error(cause), lane(lane), where(where) {}

  Lane lane;
  std::optional<uint32_t> block;  // Of the kernel.
  const Expr* where;              // Null for a statement without an expression.
};

struct OutOfFuel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Out of line, to keep the loops over lanes small.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(Lane lane, const char* cause, const Expr* where) {
  throw Undefined(lane, cause, where);
}

}  // namespace warpdiff::interp
