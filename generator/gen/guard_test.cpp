#include "generator/gen/guard.h"

#include <gmock/gmock.h>

#include <set>

#include "generator/gen/known_range.h"
#include "generator/ir/boundary.h"
#include "generator/ir/build.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

using enum Scalar;

constexpr Operand kShiftCount = {kU32, Domain::range(0, 31), 31};

Expr unknown(Scalar type) { return variable({.name = "x", .type = {type}}); }

// The value of an expression whose every variable holds `x`.
Word value_with(const Expr& expr, Word x) {
  if (expr.kind != Expr::Kind::kApply) return expr.kind == Expr::Kind::kConstant ? expr.bits : x;
  Operands operands = {};
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    const Operand& operand = expr.op->operands[position];
    operands[position] = value_with(expr.operands[position], x);
    EXPECT_EQ(expr.operands[position].type.scalar, operand.type) << expr.op->name;
    EXPECT_TRUE(contains(operand.domain, operand.type, operands[position])) << expr.op->name;
  }
  return expr.op->evaluate(operands);
}

FeatureSet every_feature() {
  FeatureSet features;
  for (const FeatureInfo& row : kFeatures) features.add(row.feature);
  return features;
}

TEST(Guard, KeepsEveryOperandOfTheTableInItsDomain) {
  Rng rng(1);
  for (const Op& op : all_ops()) {
    for (const Operand& operand : op.operands) {
      for (int form = 0; form < 20 && operand.domain.kind != Domain::Kind::kAny; ++form) {
        ASSERT_TRUE(contains(operand.domain, operand.type, constant_for(operand, rng).bits)) << op.name;
        const Expr safe = guarded(unknown(operand.type), operand, rng, every_feature());
        ASSERT_TRUE(!operand.domain.literal || safe.kind == Expr::Kind::kConstant) << op.name;
        for (const Word x : boundary_values(operand.type)) {
          ASSERT_TRUE(contains(operand.domain, operand.type, value_with(safe, x))) << op.name << " of " << x;
        }
      }
    }
  }
}

std::set<std::string_view> outermost_families(const FeatureSet& allowed) {
  Rng rng(2);
  std::set<std::string_view> families;
  for (int form = 0; form < 200; ++form) {
    families.insert(guarded(unknown(kU32), {kU32, Domain::range(0, 300)}, rng, allowed).op->family());
  }
  return families;
}

TEST(Guard, VariesItsFormWithinTheAllowedFeatures) {
  EXPECT_THAT(outermost_families({}), testing::UnorderedElementsAre("and", "shr", "min", "select"));
  EXPECT_THAT(outermost_families(every_feature()), testing::IsSupersetOf({"rem", "cvt"}));
}

TEST(Guard, IsLeftOutWhereTheValueFits) {
  Rng rng(3);
  for (const Expr& value : {binary("and", unknown(kU32), constant(kU32, 15)), builtin(Builtin::kLane),
                            binary("shr", unknown(kU32), constant(kU32, 27)), convert(unknown(kBool), kU32)}) {
    EXPECT_EQ(guarded(value, kShiftCount, rng), value);
  }
  const Expr too_wide = binary("shr", unknown(kU32), constant(kU32, 26));
  EXPECT_NE(guarded(too_wide, kShiftCount, rng), too_wide);
}

int uses_of(const Expr& expr, const Expr& part) {
  int uses = expr == part ? 1 : 0;
  for (const Expr& operand : expr.operands) uses += uses_of(operand, part);
  return uses;
}

TEST(Guard, NeverRepeatsAComputedValue) {
  Rng rng(4);
  for (const Operand& operand : {kShiftCount, op_for("div", kI32).operands[1], op_for("as_int", kF32).operands[0],
                                 conversion(kI8, kF32).operands[0]}) {
    const Expr value = binary("mul", unknown(operand.type), unknown(operand.type));
    for (int form = 0; form < 100; ++form) ASSERT_EQ(uses_of(guarded(value, operand, rng), value), 1);
  }
}

Expr random_expression(Scalar type, int depth, Rng& rng) {
  if (depth == 0) return rng.percent(50) ? constant_for({type}, rng) : convert(unknown(kU8), type);
  if (rng.percent(20)) return convert(random_expression(rng.pick(kIntegers), depth - 1, rng), type);
  const Op& op = op_for(rng.pick({"and", "or", "xor", "add", "sub", "min", "max", "rem", "shr", "select"}), type);
  std::vector<Expr> operands;
  for (const Operand& operand : op.operands) {
    operands.push_back(guarded(convert(random_expression(type, depth - 1, rng), operand.type), operand, rng));
  }
  return operation(op, std::move(operands));
}

TEST(KnownRange, HoldsEveryValueOfRandomExpressions) {
  Rng rng(5);
  for (int round = 0; round < 3000; ++round) {
    const Scalar type = rng.pick(kIntegers);
    const Expr expr = random_expression(type, rng.between(1, 3), rng);
    for (const Word x : boundary_values(kU8)) {
      const ops::Wide value = ops::value_of(value_with(expr, x), type);
      ASSERT_TRUE((Interval{value, value}.within(known_range(expr)))) << "round " << round;
    }
  }
}

}  // namespace
}  // namespace warpdiff
