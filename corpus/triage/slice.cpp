#include "corpus/triage/slice.h"

#include <set>

#include "generator/edit/dead_code.h"
#include "generator/ir/walk.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

using Slot = std::pair<std::string, Word>;

std::set<Slot> right_slots(const Program& program, const Outputs& expected, const Outputs& actual) {
  std::set<Slot> slots;
  size_t next_buffer = 0;
  for (const Variable& output : program.globals) {
    if (!is_output(output)) continue;
    const size_t buffer = next_buffer++;
    if (output.storage != Storage::kRow) continue;
    const size_t length = output.type.extents.front();
    const Scalar type = output.type.scalar;
    std::vector<bool> is_wrong(length);
    for (size_t index = 0; index < length * program.shape.threads(); ++index) {
      if (element_of(expected[buffer], type, index) != element_of(actual[buffer], type, index))
        is_wrong[index % length] = true;
    }
    for (size_t slot = 0; slot < length; ++slot) {
      if (!is_wrong[slot]) slots.emplace(output.name, slot);
    }
  }
  return slots;
}

void drop_stores(Block& block, const std::set<Slot>& slots) {
  std::erase_if(block, [&](const Stmt& stmt) {
    const auto* assign = std::get_if<Assign>(&stmt.node);
    if (assign == nullptr || assign->place.kind != Expr::Kind::kIndex) return false;
    const std::vector<Expr>& parts = assign->place.operands;
    return parts[1].kind == Expr::Kind::kConstant && slots.contains({parts[0].name, parts[1].bits});
  });
  for (Stmt& stmt : block) for_each_body(stmt, [&](Block& body) { drop_stores(body, slots); });
}

}  // namespace

Program slice_to_wrong_outputs(Program program, const Outputs& expected, const Outputs& actual) {
  drop_stores(program.kernel.body, right_slots(program, expected, actual));
  sweep_dead_code(program);
  return program;
}

bool stores_output(const Program& program, const Stmt& stmt) {
  const auto* assign = std::get_if<Assign>(&stmt.node);
  const Expr* root = assign == nullptr ? nullptr : root_variable(assign->place);
  return root != nullptr && is_output(*find_variable(program, program.kernel, root->name));
}

}  // namespace warpdiff
