#include "corpus/patterns/remedy.h"

#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void make_opaque(Expr& value, Remedy remedy) {
  const Op& op = op_for(remedy == Remedy::kOpaqueLane ? "opaque_lane" : "opaque", value.type.scalar);
  std::vector<Expr> operands;
  operands.push_back(std::move(value));
  value = operation(op, std::move(operands));
}

void fall_back(Intrinsic& intrinsic) {
  intrinsic.row = &intrinsic_named(intrinsic.row->fallback.row);
  intrinsic.operands.resize(intrinsic.row->parameters.size());
}

}  // namespace

bool can_be_opaque(const Expr& value) { return value.type.is_scalar() && !value.is_call() && !is_opaque(value); }

bool may_unroll(const Stmt& stmt) {
  const auto* loop = std::get_if<Loop>(&stmt.node);
  return loop != nullptr && loop->form != Loop::Form::kGoto && loop->unroll != 1;
}

void treat(Program& program, const Treatment& treatment) {
  if (treatment.empty()) return;
  std::vector<Spelling> kept;
  std::ranges::copy_if(program.spellings, std::back_inserter(kept),
                       [&](const Spelling& spelling) { return !treatment.contains(&spelling); });
  program.spellings = std::move(kept);
  for (Variable& global : program.globals) global.is_restrict &= !treatment.contains(&global);
  for_each_function(program, [&](Function& function) {
    for_each_stmt(function.body, [&](Stmt& stmt) {
      // An `if` shares its address with its condition, so the remedy tells which is meant.
      const auto site = treatment.find(&stmt);
      if (site == treatment.end()) return;
      if (site->second == Remedy::kNoUnroll) std::get<Loop>(stmt.node).unroll = 1;
      if (site->second == Remedy::kFallback) fall_back(std::get<Intrinsic>(stmt.node));
    });
    for_each_expr(program, function.body, [&](Expr& expr, Use use) {
      const auto site = treatment.find(&expr);
      if (site != treatment.end() && use == Use::kValue && can_be_opaque(expr)) make_opaque(expr, site->second);
    });
    if (const auto site = treatment.find(&function); site != treatment.end()) {
      function.inlining = site->second == Remedy::kNoInline ? Inlining::kNever : Inlining::kDefault;
    }
  });
}

}  // namespace warpdiff
