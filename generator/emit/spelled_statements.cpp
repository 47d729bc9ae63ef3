#include "generator/emit/spelled_statements.h"

#include <set>

#include "generator/edit/queries.h"
#include "generator/ir/layout.h"
#include "generator/ir/walk.h"

namespace warpdiff::emitter {
namespace {

constexpr int64_t kMostTemplateTrips = 8;

}  // namespace

bool is_self_contained(const Block& block) {
  std::set<std::string_view> labels;
  bool is_left = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const std::string* label = declared_label(stmt)) labels.insert(*label);
    const auto* jump = std::get_if<Jump>(&stmt.node);
    is_left |= is<Return>(stmt) || (jump != nullptr && !labels.contains(jump->label));
  });
  return !is_left;
}

std::optional<int> template_trips(const Program& program, const Loop& loop) {
  if (!program.is_spelled(Spelling::kTemplateUnrolling) || loop.condition || loop.unroll == 1 ||
      loop.start.kind != Expr::Kind::kConstant || loop.limit.kind != Expr::Kind::kConstant)
    return std::nullopt;
  const int64_t distance = to_integer(loop.limit.bits, Scalar::kI32) - to_integer(loop.start.bits, Scalar::kI32);
  const int64_t trips = (distance + loop.step - (loop.step > 0 ? 1 : -1)) / loop.step;
  if (trips < 1 || trips > kMostTemplateTrips || !is_self_contained(loop.body)) return std::nullopt;
  return static_cast<int>(trips);
}

AssignSpelling spelling_of(const Program& program, const VariableTable& variables, const Assign& assign) {
  if (program.spellings.empty() || assign.place.type.is_pointer()) return AssignSpelling::kPlain;
  const PlaceTraits to = traits_of(program, variables, assign.place);
  if (!to.is_addressable()) return AssignSpelling::kPlain;
  if (program.is_spelled(Spelling::kCudaPipeline) && assign.place.type.is_scalar() && assign.value.is_place()) {
    const PlaceTraits from = traits_of(program, variables, assign.value);
    if (to.root != nullptr && is_shared(to.root->storage) && from.is_addressable() && from.root != nullptr &&
        space_of(from.root->storage) == Space::kGlobal)
      return AssignSpelling::kPipeline;
  }
  return program.is_spelled(Spelling::kBindings) ? AssignSpelling::kBinding : AssignSpelling::kPlain;
}

bool is_moved(const Program& program, const Assign& assign) {
  return program.is_spelled(Spelling::kMoveOnly) && assign.value.type.is_scalar() &&
         assign.place.kind == Expr::Kind::kVariable && (assign.value.is_call() || assign.value.is_place());
}

}  // namespace warpdiff::emitter
