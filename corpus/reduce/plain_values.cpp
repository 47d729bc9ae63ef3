#include "corpus/reduce/plain_values.h"

#include <bit>

#include "corpus/reduce/rows.h"
#include "generator/edit/liveness.h"
#include "generator/edit/positions.h"
#include "generator/ir/build.h"

namespace warpdiff {

Expr constant_one(Scalar type) {
  if (type == Scalar::kF32) return constant(type, std::bit_cast<uint32_t>(1.0F));
  if (type == Scalar::kF64) return constant(type, std::bit_cast<uint64_t>(1.0));
  return constant(type, 1);
}

void initialise_locals(Program& program, Function& function) {
  Block first_values;
  for (const Variable& local : locals_read_unset(program, function)) {
    const Scalar type = local.type.scalar;
    Expr value = &function == &program.kernel ? fresh_input(program, type) : constant_one(type);
    first_values.push_back({Assign{variable(local), std::move(value)}});
  }
  insert_statements(function.body, 0, std::move(first_values));
}

}  // namespace warpdiff
