// Results worked out from the manuals, not from the table.
#include <gtest/gtest.h>

#include <cmath>

#include "generator/ir/op.h"
#include "generator/ops/small_floats.h"

namespace warpdiff {
namespace {

constexpr Word kOnes = 0xffffffff;
constexpr Word kOnes64 = ~Word{0};
constexpr Word kSign = 0x80000000;
constexpr Word kSign64 = Word{1} << 63;
constexpr Word kOne = 0x3f800000;  // The floats 1, 2^-24 and NaN.
constexpr Word kHalfUlp = 0x33800000;
constexpr Word kNan = 0x7fffffff;

struct Example {
  std::string_view row;
  Operands operands;
  Word result;
};

void expect(std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    const Op* op = find_op(example.row);
    ASSERT_NE(op, nullptr) << example.row;
    EXPECT_EQ(op->evaluate(example.operands), example.result) << example.row << " of " << example.operands[0];
  }
}

TEST(Rows, Arithmetic) {
  expect({
      {"add.i8", {0x7f, 1}, 0x80},
      {"sub.u16", {0, 1}, 0xffff},
      {"mul.u16", {0xffff, 0xffff}, 1},
      {"neg.i32", {kSign}, kSign},
      {"div.i8", {0xf9, 2}, 0xfd},
      {"rem.i8", {0xf9, 2}, 0xff},
      {"div.u64", {kOnes64, 2}, kOnes64 >> 1},
      {"shr.i16", {0x8000, 15}, 0xffff},
      {"shr.u64", {kSign64, 63}, 1},
      {"shl.u8", {0x81, 1}, 2},
      {"min.i32", {kOnes, 1}, kOnes},
      {"min.u64", {kOnes64, 1}, 1},
      {"abs.i8", {0x80}, 0x80},
      {"abs_nsw.i64", {kOnes64}, 1},
  });
}

TEST(Rows, LogicAndConversions) {
  expect({
      {"not.bool", {1}, 0},
      {"lt.i8", {0x80, 0}, 1},
      {"lt.u64", {kSign64, 0}, 0},
      {"ne.f32", {kNan, kNan}, 1},
      {"ge.f32", {kNan, kOne}, 0},
      {"eq.f32", {kSign, 0}, 1},
      {"select.u8", {0, 5, 6}, 6},
      {"cvt.u64.i8", {0x80}, kOnes64 - 0x7f},
      {"cvt.bool.u16", {0x100}, 1},
      {"cvt.bool.f32", {kSign}, 0},
      {"cvt.i8.f32", {0xbfc00000}, 0xff},
      {"cvt.f32.u32", {0x1000001}, 0x4b800000},
      {"cvt.f32.u64", {kSign64 + (Word{1} << 39) + 1}, 0x5f000001},  // By way of double it would be a tie.
      {"opaque_lane.i16", {0x1234}, 0x1234},
  });
}

TEST(Rows, ProductsAndInt128) {
  expect({
      {"mulhi.i32", {kOnes, 1}, kOnes},
      {"mulhi.u64", {kOnes64, kOnes64}, kOnes64 - 1},
      {"mul24.i32", {0x01ffffff, 2}, kOnes - 1},
      {"mul24.u32", {0x01ffffff, 2}, 0x1fffffe},
      {"mulwide.i16", {0x8000, 2}, 0xffff0000},
      {"add128_hi.u64", {1, kOnes64, 2, 1}, 4},
      {"neg128_hi.u64", {0, 1}, kOnes64},
      {"shr128_lo.i64", {kSign64, 0, 127}, kOnes64},
      {"lt128.i64", {kOnes64, 5, 0, 0}, 1},
      {"mad128_hi.i64", {1, 1, kOnes64 - 1}, kOnes64},
      {"div128_lo.u64", {1, 0, 2}, kSign64},
      {"rem128.i64", {kOnes64, kOnes64 - 6, 4}, kOnes64 - 2},
  });
}

TEST(Rows, Floats) {
  expect({
      {"round.f32", {0xbf000000}, kSign | kOne},
      {"fdim.f32", {0x7f800000, 0x7f800000}, 0},
      {"signbit.f64", {kSign64}, 1},
      {"add.f32", {kOne, kHalfUlp}, kOne},
      {"min.f32", {kNan, kOne}, kOne},
      {"min.f32", {kSign, kSign}, 0},
      {"fma.f32", {kOne + 1, kOne + 1, 0xbf800002}, 0x28800000},
      {"rint.f32", {0x40200000}, 0x40000000},
      {"ceil.f32", {0xbf000000}, kSign},
      {"saturate.f32", {kNan}, 0},
      {"bits.f32", {0xffc00001}, kNan},
      {"copysign.f32", {kOne, kSign}, kSign | kOne},
  });
}

TEST(Rows, RoundingModes) {
  expect({
      {"add_rn.f32", {kOne, 1}, kOne},
      {"mul_rn.f32", {kOne + 1, kOne + 1}, kOne + 2},
      {"add_ru.f32", {kOne, 1}, kOne + 1},
      {"add_rd.f32", {kOne, kSign | kOne}, kSign},
      {"add_rz.f64", {0x3ff0000000000000, kSign64 | 1}, 0x3fefffffffffffff},
      {"mul_rz.f32", {0x7f7fffff, 0x40000000}, 0x7f7fffff},
      {"div_rd.f32", {kOne, 0x40400000}, 0x3eaaaaaa},
      {"rcp_rn.f32", {0x40400000}, 0x3eaaaaab},
      {"sqrt_ru.f32", {0x40000000}, 0x3fb504f4},
      {"fma_ru.f32", {1, 1, kOne}, kOne + 1},
      {"float2int_rd.f32", {0xbf000000}, kOnes},
      {"float2int_rn.f32", {0x40200000}, 2},
      {"uint2float_rz.u32", {kOnes}, 0x4f7fffff},
      {"ll2double_ru.i64", {(Word{1} << 53) + 1}, 0x4340000000000001},
      {"double2float_ru.f64", {1}, 1},
      {"add.f32", {kOne, 1}, kOne},  // The host is back to rounding to nearest.
  });
}

TEST(Rows, HalfAndBfloat16) {
  expect({
      {"ptx_add_rn_f16.u16", {0x3c00, 0x1000}, 0x3c00},
      {"ptx_add_rn_f16.u16", {0x3c01, 0x1000}, 0x3c02},
      {"ptx_add_rn_f16x2.u32", {0x7bff0001, 0x7bff03ff}, 0x7c000400},
      {"ptx_sub_rn_f16.u16", {0x7c00, 0x7c00}, 0x7fff},
      {"ptx_mul_rn_f16.u16", {0x8001, 0x3800}, 0x8000},
      {"ptx_fma_rn_bf16.u16", {0x3fc0, 0x3f81, 0x8001}, 0x3fc1},  // Only the tiny addend breaks the tie.
      {"ptx_min_f16x2.u32", {0x00007e00, 0x80003c00}, 0x80003c00},
      {"ptx_neg_bf16.u16", {0x7fc0}, 0x7fff},
      {"ptx_cvt_rz_f16.f32", {0x7f000000}, 0x7bff},
      {"ptx_cvt_rn_bf16x2.f32", {0x3f818000, 0xc0000000}, 0x3f82c000},
      {"ptx_cvt_f32_f16.u16", {1}, kHalfUlp},
      {"ptx_set_ge_u32_f16x2.u32", {0x80007e00, 0}, 0xffff0000},
      {"ptx_set_neu_bf16x2_bf16x2.u32", {0x80007fc0, 0}, 0x00003f80},
      {"ptx_setp_le_f16x2.u32", {0x40000000, 0x3c000000}, 1},  // It holds in the low half alone.
      {"ptx_max_NaN_f16x2.u32", {0x80007e00, 0x00003c00}, 0x00007fff},
      {"ptx_min_xorsign_abs_f16x2.u32", {0xc000fe00, 0xbc004000}, 0x3c00c000},
      {"ptx_add_rn_sat_f16x2.u32", {0x3c007e00, 0x3c000000}, 0x3c000000},
      {"ptx_fma_rn_relu_bf16x2.u32", {0xbf807fc0, 0x3f803f80, 0}, 0x00007fff},
      {"ptx_swap_f16.u32", {0xfe001234}, 0x12347fff},
      {"ptx_cvt_rmi_s16_f16.u16", {0xb800}, 0xffff},
      {"ptx_cvt_rmi_s16_f16.u16", {0x7bff}, 0x7fff},
      {"ptx_cvt_rpi_f16_f16.u16", {0xb800}, 0x8000},
      {"ptx_cvt_rn_f16_bf16.u16", {0x4780}, 0x7c00},  // 65536.
  });
}

TEST(Rows, Fp8) {
  constexpr Word kInfinity = 0x7f800000;
  expect({
      {"ptx_cvt_rn_satfinite_e4m3x2.f32", {kOne, 0xc3e00000}, 0x38fe},        // 1, -448.
      {"ptx_cvt_rn_satfinite_e4m3x2.f32", {0x3f880000, 0x3f980000}, 0x383a},  // Ties at 1.0625 and 1.1875.
      {"ptx_cvt_rn_satfinite_e4m3x2.f32", {0x3b000000, 0xba800000}, 0x0180},  // 2^-9, -2^-10.
      {"ptx_cvt_rn_satfinite_e4m3x2.f32", {0x43f00000, kOnes}, 0x7e7f},       // 480 would have the bits of NaN.
      {"ptx_cvt_rn_satfinite_e5m2x2.f32", {kSign | kInfinity, 0x37800000}, 0xfb01},
      {"ptx_cvt_rn_satfinite_relu_e5m2x2.f32", {kSign, kOnes}, 0x007f},
      {"ptx_cvt_rn_satfinite_e5m2x2_f16x2.u32", {0x3c807bff}, 0x3c7b},
      {"ptx_cvt_rn_satfinite_relu_e4m3x2_f16x2.u32", {0xbc004000}, 0x0040},
      {"ptx_cvt_rn_f16x2_e4m3x2.u16", {0x7e81}, 0x5f009800},
      {"ptx_cvt_rn_f16x2_e4m3x2.u16", {0xff78}, 0x7fff5c00},
      {"ptx_cvt_rn_f16x2_e5m2x2.u16", {0xfc7d}, 0xfc007fff},
      {"ptx_cvt_rn_relu_f16x2_e5m2x2.u16", {0xfc01}, 0x00000100},
  });
}

TEST(Rows, PairsOf16BitFloats) {
  expect({
      {"ptx_cvt_rz_f16x2.f32", {0x7f800000, 0xff7fffff}, 0x7c00fbff},
      {"ptx_cvt_rz_satfinite_f16x2.f32", {0x7f800000, 0x3f803fff}, 0x7bff3c01},
      {"ptx_cvt_rn_relu_f16x2.f32", {0x477ff000, 0x80000001}, 0x7c000000},
      {"ptx_cvt_rn_satfinite_bf16x2.f32", {0xff7fffff, kOnes}, 0xff7f7fff},
      {"ptx_cvt_rz_satfinite_relu_bf16x2.f32", {0xff800000, 0x3f81ffff}, 0x00003f81},
  });
}

TEST(SmallFloats, EveryNumberEncodesAsItsOwnBits) {
  for (const ops::FloatFormat& format : {ops::kF16, ops::kBf16, ops::kE4m3, ops::kE5m2}) {
    for (Word bits = 0; bits <= low_mask(format.bits); ++bits) {
      const double value = decode(format, bits);
      ASSERT_EQ(encode(format, value), std::isnan(value) ? format.canonical_nan() : bits) << format.name;
    }
  }

  EXPECT_EQ(encode(ops::kE4m3, 464), 0x7e);
  EXPECT_EQ(encode(ops::kE4m3, -465), 0x7f);
}

TEST(Rows, Intrinsics) {
  expect({
      {"clz.i32", {0}, 32},
      {"clz.i64", {kOnes}, 32},
      {"ffs.i32", {kSign}, 32},
      {"brev.u32", {0x00000013}, 0xc8000000},
      {"bswap.u32", {0x11223344}, 0x44332211},
      {"byte_perm.u32", {0x33221180, 0x77665544, 0x7418}, 0x77441180},
      {"funnelshift_l.u32", {0xa0000000, 1, 36}, 0x1a},
      {"funnelshift_rc.u32", {5, 6, 99}, 6},
      {"hadd.i32", {kOnes, 0}, kOnes},
      {"rhadd.u32", {kOnes, kOnes - 1}, kOnes},
      {"sad.i32", {kSign, 0x7fffffff, 2}, 1},
      {"dp4a.i32", {0x000002ff, 0x00000305, 10}, 11},
      {"dp2a_hi.u32", {0x00020100, 0x0503ffff, 1}, 0x30b},
      {"fns.u32", {0xaaaaaaaa, 2, 2}, 5},
      {"fns.u32", {0xaaaaaaaa, 2, kOnes}, 1},
      {"fns.u32", {0xaaaaaaaa, 2, 0}, kOnes},
  });
}

TEST(Rows, PackedAndDpx) {
  expect({
      {"vadd2.u32", {0x0001ffff, 0x00010001}, 0x00020000},
      {"vaddss4.u32", {0x7f80ff01, 0x01ff0101}, 0x7f800002},
      {"vsubus2.u32", {0x00010005, 0x00020003}, 2},
      {"vabsss4.u32", {0x80ff0001}, 0x7f010001},
      {"vavgs4.u32", {0x01ff7f80, 0x02fe7f80}, 0x02fe7f80},
      {"vsads2.u32", {0x80000001, 0x7fff0003}, 0x10001},
      {"vcmplts4.u32", {0x80000100, 0x00000001}, 0xff0000ff},
      {"vsetgeu2.u32", {0x80000000, 0x00010001}, 0x00010000},
      {"vimax3_s16x2.u32", {0xffff0001, 0x80000002, 0xfffe8000}, 0xffff0002},
      {"viaddmin_s32_relu.i32", {0x7fffffff, 1, 5}, 0},
      {"viaddmax_u16x2.u32", {0xffff0001, 0x00020002, 0x00020002}, 0x00020003},
      {"vibmax_u32.u32", {4, 4}, 5},
      {"vibmin_s16x2.u32", {0x00020008, 0x00040006}, 0x00030006},
  });
}

TEST(Rows, PtxBits) {
  expect({
      {"ptx_lop3_or.u32", {1, 2, 3, 0x80, 0}, 0},
      {"ptx_shuffle_quarters.u32", {0x44332211}, 0x22112244},
      {"ptx_lop3.u32", {0xf0, 0xcc, 0xaa, 0x1e}, 0x1e},
      {"ptx_prmt.u32", {0x33221180, 0x77665544, 0x7498}, 0x774400ff},
      {"ptx_prmt_b4e.u32", {0x33221100, 0x77665544, 5}, 0x66770011},
      {"ptx_prmt_ecr.u32", {0x33221100, 0, 2}, 0x22221100},
      {"ptx_bfe.i32", {0x00000f00, 8, 4}, kOnes},
      {"ptx_bfe.i32", {kSign, 40, 1}, kOnes},
      {"ptx_bfe.i32", {kOnes, 3, 0}, 0},
      {"ptx_bfe.u32", {kOnes, 28, 200}, 0xf},
      {"ptx_bfi.u32", {0xab, 0x11111111, 28, 8}, 0xb1111111},
      {"ptx_bfind.i32", {0xffffff00}, 7},
      {"ptx_bfind.i64", {kOnes64}, kOnes},
      {"ptx_bfind_shiftamt.u32", {1}, 31},
      {"ptx_bmsk_wrap.u32", {33, 2}, 6},
      {"ptx_bmsk_clamp.u32", {4, 32}, 0xfffffff0},
      {"ptx_szext_wrap.i32", {0x0a, 36}, 0xfffffffa},
      {"ptx_szext_clamp.i32", {0x0a, 36}, 0x0a},
      {"ptx_shl.u16", {1, 16}, 0},
      {"ptx_shr.i64", {kSign64, 1000}, kOnes64},
  });
}

TEST(Rows, PtxArithmeticAndPredicates) {
  expect({
      {"ptx_cvt_u16_s8.u32", {0x180}, 0xff80},
      {"ptx_cvt_sat_u64.i32", {kOnes}, 0},
      {"ptx_cvt_pack_sat_s4.i32", {9, 0xfffffff7, 0x12}, 0x1278},
      {"ptx_madc.i32", {kOnes, 1, 1, 5}, 5},
      {"ptx_madc_lo.u32", {2, 3, kOnes, 2}, 8},
      {"ptx_set_lt_and_s32.i32", {kOnes, 0, 0}, kOnes},
      {"ptx_sub_sat.i32", {kSign, 1}, kSign},
      {"ptx_mul24_hi.i32", {0x800000, 2}, 0xffffff00},
      {"ptx_mad_wide.i16", {0xffff, 2, 1}, kOnes},
      {"ptx_addc.u32", {kOnes, 1, 2, 3}, 6},
      {"ptx_subc.u64", {0, 1, 5, 3}, 1},
      {"ptx_subc_cc.u32", {0, 1, 3, 3}, kOnes - 1},
      {"ptx_madc.u32", {kOnes, 1, 1, 7}, 8},
      {"ptx_cvt_sat_s8.i32", {0xffffff00}, 0xffffff80},
      {"ptx_cvt_pack_sat_u8.i32", {300, kOnes, 0xabcd1234}, 0x1234ff00},
      {"ptx_cvt_rzi_u32.f32", {kSign | kOne}, 0},
      {"ptx_set_lt_u32.i32", {kOnes, 0}, kOnes},
      {"ptx_set_ltu_u32.f32", {kNan, 0}, kOnes},
      {"ptx_setp_gt_and_second.u32", {1, 2, 1}, 1},
      {"ptx_slct_f32.u32", {1, 2, kSign}, 1},
      {"ptx_slct_f32.u32", {1, 2, kNan}, 2},
      {"ptx_if_neg.i32", {1, 1}, kOnes},
      {"ptx_if_add.u32", {1, 2, 0}, 1},
  });
}

TEST(Rows, PtxFloats) {
  constexpr Word kMinusTwo = 0xc0000000;
  expect({
      {"ptx_min.f32", {0, kSign}, kSign},
      {"ptx_max.f32", {kNan, kMinusTwo}, kMinusTwo},
      {"ptx_min_NaN.f32", {kOne, kOnes}, kNan},
      {"ptx_max_xorsign_abs.f32", {kMinusTwo, kSign | kOne}, 0x40000000},
      {"ptx_mul_rn_sat.f32", {kMinusTwo, kMinusTwo}, kOne},
      {"ptx_add_rn_sat.f32", {kNan, kOne}, 0},
      {"ptx_testp_subnormal.f32", {kSign + 1}, 1},
      {"ptx_testp_subnormal.f64", {0}, 0},
      {"ptx_setp_ne.f32", {kNan, kOne}, 0},
      {"ptx_setp_equ.f32", {kNan, kOne}, 1},
      {"ptx_setp_num.f32", {kOne, kMinusTwo}, 1},
      {"ptx_setp_nan.f32", {kOne, kOne}, 0},
      {"ptx_setp_lt_or_second.f32", {kNan, kOne, 0}, 1},
      {"ptx_cvt_rzi_s8.f32", {0xc3800000}, 0xffffff80},
      {"ptx_cvt_rni_u8.f32", {0x40200000}, 2},
      {"ptx_cvt_rpi_u64.f32", {0x7f800000}, kOnes64},
      {"ptx_cvt_rn_f32_s8.u32", {0x1fe}, kMinusTwo},
  });
}

TEST(Rows, Video) {
  expect({
      {"ptx_vadd_u32_u32_u32_sat_b0_b2_b0.u32", {0x00f00000, 0x20, 0x11223344}, 0x112233ff},
      {"ptx_vadd_s32_u32_s32_add_b1_h1.u32", {0x0000ff00, 0xffff0000, 1}, 0xff},
      {"ptx_vshr_s32_s32_u32_clamp.u32", {kSign, 40}, kOnes},
      {"ptx_vset_u32_u32_ge_add.u32", {kOnes, 1, 4}, 5},
      {"ptx_vmad_u32_u32_u32_po_b2_h1.u32", {0x00030000, 0x00050000, 2}, 18},
      {"ptx_vsub2_s32_s32_s32_h0.u32", {0x00050005, 0x00010006, 0xabcd1234}, 0xabcdffff},
      {"ptx_vmin2_s32_s32_s32_h20_h31.u32", {0xffff0001, 0x00070009}, 0x0007ffff},
      {"ptx_vabsdiff4_u32_u32_u32_add.u32", {0x01ff0000, 0x03000001, 1}, 259},
  });
}

TEST(Rows, AreAmbiguousOnlyWhereTheManualIsOpen) {
  struct Boundary {
    std::string_view row;
    Operands fixed;
    Operands open;
  };
  for (const Boundary& boundary : std::initializer_list<Boundary>{
           {"ptx_add.i16", {0x7ffe, 1}, {0x7fff, 1}},
           {"ptx_add.i16", {0, 1}, {0xffff, 1}},
           {"ptx_sub.i16", {1, 1}, {1, 2}},
           {"ptx_abs.i16", {0x7fff}, {0x8000}},
           {"ptx_mad_lo.i16", {0x100, 0x7f, 0xff}, {0x100, 0x100, 0}},
           {"ptx_sad.i16", {0, 0x7fff, 0}, {0, 0x7fff, 1}},
           {"ptx_shl.u16", {1, 15}, {1, 64}},
           {"ptx_shr.i16", {0x7fff, 99}, {0x8000, 1}},
           {"ptx_mul24_hi.u32", {0xffffff, 0xffffff}, {1, 0x1000000}},
           {"ptx_mad24_lo.i32", {0xff800000, 0x7fffff, kSign}, {0x800000, 1, 0}},
           {"ptx_abs.i32", {kSign + 1}, {kSign}},
           {"ptx_neg.i32", {kSign + 1}, {kSign}},
           {"ptx_if_neg.i32", {kSign, 0}, {kSign, 1}},
       }) {
    const Ambiguity& ambiguity = find_op(boundary.row)->ambiguity.value();
    EXPECT_FALSE(ambiguity.arises(boundary.fixed)) << boundary.row;
    EXPECT_TRUE(ambiguity.arises(boundary.open)) << boundary.row;
  }
  for (const char* row : {"add.i16", "neg.i32", "mul24.i32", "ptx_add.i32", "ptx_cvt_s32.i16"}) {
    EXPECT_FALSE(find_op(row)->ambiguity) << row;
  }
}

}  // namespace
}  // namespace warpdiff
