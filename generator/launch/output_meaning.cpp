#include "generator/launch/output_meaning.h"

#include <set>

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

bool may_be_slot(const Expr& place, const Variable& output, size_t slot) {
  if (place.kind != Expr::Kind::kIndex || place.operands[0].kind != Expr::Kind::kVariable) return false;
  const Expr& index = place.operands[1];
  return place.operands[0].name == output.name && (index.kind != Expr::Kind::kConstant || index.bits == slot);
}

Scalar type_behind(const Expr& value) {
  const std::string_view family = value.kind == Expr::Kind::kApply ? value.op->family() : "";
  if (family == "bits" || family == "as_int") return value.operands[0].type.scalar;
  const bool only_drops_sign = family == "cvt" && is_integer(value.operands[0].type.scalar) &&
                               bits_of(value.operands[0].type.scalar) == bits_of(value.type.scalar);
  return only_drops_sign ? type_behind(value.operands[0]) : value.type.scalar;
}

}  // namespace

Scalar meaning_of(const Program& program, const Variable& output, size_t index) {
  std::set<Scalar> stored;
  for_each_stmt(program.kernel.body, [&](const Stmt& stmt) {
    const auto* store = std::get_if<Assign>(&stmt.node);
    if (store != nullptr && may_be_slot(store->place, output, index % output.type.extents.front())) {
      stored.insert(type_behind(store->value));
    }
  });
  return stored.size() == 1 ? *stored.begin() : output.type.scalar;
}

}  // namespace warpdiff
