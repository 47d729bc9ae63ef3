#include "generator/ir/op.h"

#include <gmock/gmock.h>

#include <set>

#include "generator/ir/boundary.h"
#include "generator/ir/float_bits.h"
#include "generator/ops/small_floats.h"

namespace warpdiff {
namespace {

using enum Scalar;

TEST(OpTable, FindsEveryRowByItsOwnName) {
  EXPECT_GT(all_ops().size(), 400);
  for (const Op& op : all_ops()) EXPECT_EQ(find_op(op.name), &op) << op.name;
  for (const char* name : {"", "add", "add.", "add.i128", "mul24.u8", "cvt.u32"}) EXPECT_EQ(find_op(name), nullptr);
  EXPECT_EQ(op_for("add", kI16).name, "add.i16");
  EXPECT_THROW(op_for("mul24", kU8), std::logic_error);
}

TEST(OpTable, ConvertsBetweenAnyTwoScalars) {
  for (const ScalarInfo& to : kScalars) {
    for (const ScalarInfo& from : kScalars) {
      if (to.scalar == from.scalar) continue;
      const Op& op = conversion(to.scalar, from.scalar);
      EXPECT_EQ(op.result, to.scalar);
      EXPECT_EQ(op.operands.at(0).type, from.scalar);
    }
  }
}

TEST(OpTable, CudaUsesEachOperandOnce) {
  for (const Op& op : all_ops()) {
    ASSERT_LE(op.operands.size(), kMaxOperands) << op.name;
    EXPECT_EQ(std::ranges::count(op.cuda, '$'), op.operands.size()) << op.name;
    for (size_t position = 0; position < op.operands.size(); ++position) {
      EXPECT_THAT(op.cuda, testing::HasSubstr("$" + std::to_string(position))) << op.name;
    }
  }
}

Operands rich_operands(const Op& op, Rng& rng) {
  Operands operands = {};
  for (size_t position = 0; position < op.operands.size(); ++position) {
    operands[position] = boundary_rich(op.operands[position].type, rng);
  }
  return operands;
}

TEST(OpTable, EveryRowIsTotalTruncatedAndNotConstant) {
  Rng rng(1);
  for (const Op& op : all_ops()) {
    std::set<Word> results;
    for (int round = 0; round < 1000; ++round) results.insert(op.evaluate(rich_operands(op, rng)));
    EXPECT_LE(*results.rbegin(), low_mask(bits_of(op.result))) << op.name;
    EXPECT_GT(results.size(), 1) << op.name;
  }
}

TEST(OpTable, NoRowShowsTheBitsOfANan) {
  Rng rng(2);
  for (const Op& op : all_ops()) {
    for (size_t position = 0; position < op.operands.size(); ++position) {
      const Operand& operand = op.operands[position];
      const Word nan = canonical_nan(operand.type);
      if (!is_float(operand.type) || !contains(operand.domain, operand.type, nan)) continue;
      Operands operands = rich_operands(op, rng);
      const auto result_with = [&](Word bits) {
        operands[position] = truncate(bits, operand.type);
        const Word result = op.evaluate(operands);
        return is_float(op.result) ? from_real(to_real(result, op.result), op.result) : result;
      };
      EXPECT_EQ(result_with(nan), result_with(~Word{5})) << op.name;
    }
  }
}

TEST(OpTable, ARowThatReadsSmallFloatsTakesAllTheirNansAlike) {
  Rng rng(4);
  for (const Op& op : all_ops()) {
    for (size_t position = 0; position < op.operands.size(); ++position) {
      const Operand& operand = op.operands[position];
      for (int round = 0; operand.format != nullptr && round < 20; ++round) {
        Operands operands = rich_operands(op, rng);
        const auto result_with = [&](Word nan) {
          operands[position] = truncate(nan << operand.format->bits | nan, operand.type);
          return op.evaluate(operands);
        };
        const Word other_nan = operand.format->sign_bit() | (operand.format->largest() + 1);
        EXPECT_EQ(result_with(operand.format->canonical_nan()), result_with(other_nan)) << op.name;
      }
    }
  }
}

TEST(OpTable, FeaturesIncludeThoseOfTheTypes) {
  FeatureSet expected;
  for (const Feature feature : {Feature::kProducts, Feature::kInt64}) expected.add(feature);
  EXPECT_EQ(features_of(op_for("mulwide", kI32)), expected);
}

TEST(Domains, CompareValuesAndNotBits) {
  EXPECT_TRUE(contains(Domain::range(-3, 3), kI8, 0xfd));
  EXPECT_FALSE(contains(Domain::range(-3, 3), kU8, 0xfd));
  EXPECT_FALSE(contains(Domain::range(-3, 3), kU64, ~Word{0}));
  EXPECT_TRUE(contains(Domain::range(0, 255), kF32, from_real(-0.0, kF32)));
  EXPECT_FALSE(contains(Domain::range(0, 255), kF32, from_real(255.5, kF32)));
  EXPECT_FALSE(contains(Domain::range(0, 255), kF32, canonical_nan(kF32)));
  EXPECT_FALSE(contains({Domain::Kind::kDivisor}, kI16, 0xffff));
  EXPECT_TRUE(contains({Domain::Kind::kDivisor}, kU16, 0xffff));
  EXPECT_FALSE(contains({Domain::Kind::kDivisor}, kU16, 0));
  EXPECT_TRUE(contains({Domain::Kind::kNotNan}, kF64, from_real(INFINITY, kF64)));
}

TEST(Domains, StopAtTheLastFloatThatConverts) {
  const Domain& domain = conversion(kI32, kF32).operands[0].domain;
  EXPECT_TRUE(contains(domain, kF32, 0x4effffff));
  EXPECT_FALSE(contains(domain, kF32, 0x4f000000));
  EXPECT_TRUE(contains(domain, kF32, 0xcf000000));
}

TEST(BoundaryValues, RichValuesHitEveryBoundaryAndStillVary) {
  Rng rng(3);
  for (const ScalarInfo& type : kScalars) {
    std::set<Word> seen;
    for (int draw = 0; draw < 4096; ++draw) seen.insert(boundary_rich(type.scalar, rng));
    for (const Word value : boundary_values(type.scalar)) EXPECT_TRUE(seen.contains(value)) << type.name << value;
    EXPECT_LE(*seen.rbegin(), low_mask(type.bits));
    EXPECT_GT(seen.size(), std::min<Word>(low_mask(type.bits) / 2, 1000)) << type.name;
  }
  EXPECT_THAT(boundary_values(kI32), testing::IsSupersetOf({0x80U, 0x8000U, 0x800000U, 0x80000000U, 0xffffffffU}));
}

}  // namespace
}  // namespace warpdiff
