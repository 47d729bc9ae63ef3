#include <bit>
#include <set>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/plain_values.h"
#include "generator/edit/positions.h"
#include "generator/edit/slots.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

std::set<Word> simpler_than(Word bits, Scalar type) {
  std::set<Word> simpler = {0, constant_one(type).bits};
  if (is_integer(type) && bits > 2) {
    const int half_width = static_cast<int>(std::bit_width(bits)) / 2;
    simpler.insert({2, truncate(~Word{0}, type), bits >> 1, bits >> half_width, bits & low_mask(half_width),
                    bits & (bits - 1), std::bit_floor(bits), bits - std::bit_floor(bits)});
  }
  simpler.erase(bits);
  return simpler;
}

// Literal operands too, but no slot numbers.
void add_constants(const Program& program, Expr& expr, std::vector<Expr*>& constants) {
  if (expr.kind == Expr::Kind::kConstant) constants.push_back(&expr);
  if (row_of(program, expr) != nullptr) return;
  for (Expr& operand : expr.operands) add_constants(program, operand, constants);
}

}  // namespace

// Moves a constant towards 0, 1 or -1, or towards fewer set bits.
void simplify_constants(Program& program, Sites& sites) {
  std::vector<Expr*> constants;
  for (const Position& position : positions_in(program)) {
    for_each_operand(position.stmt(), [&](Expr& operand, Use) { add_constants(program, operand, constants); });
  }
  for (Expr* expr : constants) {
    for (const Word bits : simpler_than(expr->bits, expr->type.scalar)) {
      if (!sites.next_is_chosen()) continue;
      expr->bits = bits;
      return;
    }
  }
}

}  // namespace warpdiff
