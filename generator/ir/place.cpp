#include "generator/ir/place.h"

namespace warpdiff {

VariableTable variables_of(const Program& program, const Function& function) {
  VariableTable table;
  for (const auto* list : {&function.locals, &function.parameters, &program.globals}) {
    for (const Variable& declared : *list) table.emplace(declared.name, &declared);
  }
  return table;
}

PlaceTraits traits_of(const Program& program, const VariableTable& variables, const Expr& place) {
  if (place.kind == Expr::Kind::kVariable) {
    const Variable* root = variables.at(place.name);
    const bool is_fixed = root->storage == Storage::kConstant || root->storage == Storage::kHostConstant ||
                          root->storage == Storage::kArgument;
    return {.root = root, .is_read_only = is_fixed || root->is_const, .is_volatile = root->is_volatile};
  }
  const Expr& whole = place.operands[0];
  if (whole.type.is_pointer()) return {.is_read_only = whole.type.pointer == Pointer::kConst};
  PlaceTraits traits = traits_of(program, variables, whole);
  if (place.kind == Expr::Kind::kField) {
    const Record& record = *find_named(program.records, whole.type.record);
    traits.is_bit_field = find_named(record.fields, place.name)->bit_width > 0;
    traits.is_in_union = record.kind == Record::Kind::kUnion;
  }
  return traits;
}

}  // namespace warpdiff
