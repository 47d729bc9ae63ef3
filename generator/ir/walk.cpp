#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

Use use_of_argument(const Program& program, const std::string& callee, size_t parameter) {
  const Function* function = find_named(program.functions, callee);
  const bool by_reference = function != nullptr && parameter < function->parameters.size() &&
                            function->parameters[parameter].storage == Storage::kReference;
  return by_reference ? Use::kPlace : Use::kValue;
}

}  // namespace

Use use_of(const Program& program, const Expr& parent, size_t position) {
  using enum Expr::Kind;
  switch (parent.kind) {
    case kIndex: return position == 0 && parent.operands[0].type.is_array() ? Use::kPlace : Use::kValue;
    case kField:
    case kByte:
    case kAddress: return position == 0 ? Use::kPlace : Use::kValue;
    case kApply: return parent.op->operands[position].domain.literal ? Use::kLiteral : Use::kValue;
    case kCall: return use_of_argument(program, parent.name, position);
    case kCallEither: return position == 0 ? Use::kValue : use_of_argument(program, parent.name, position - 1);
    case kConstant:
    case kBuiltin:
    case kVariable:
    case kChoose:
    case kSpace: break;
  }
  return Use::kValue;
}

const Expr* root_variable(const Expr& place) {
  if (place.kind == Expr::Kind::kVariable) return &place;
  if (!place.is_place() || place.operands[0].type.is_pointer()) return nullptr;
  return root_variable(place.operands[0]);
}

size_t count_statements(const Program& program) {
  size_t count = 0;
  for_each_function(program, [&](const Function& function) {  //
    for_each_stmt(function.body, [&](const Stmt&) { ++count; });
  });
  return count;
}

}  // namespace warpdiff
