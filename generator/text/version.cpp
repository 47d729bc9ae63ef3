#include "generator/text/version.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff::text {
namespace {

constexpr const char* kOperationsOfVersion5 = R"(
round.f32 fdim.f32 isinf.f32 isfinite.f32 signbit.f32 round.f64 fdim.f64 isinf.f64 isfinite.f64 signbit.f64
ptx_max_NaN_f16.u16 ptx_min_xorsign_abs_f16.u16 ptx_fma_rn_relu_f16.u16 ptx_add_rn_sat_f16.u16 ptx_mul_rn_sat_f16.u16
ptx_fma_rn_sat_f16.u16 ptx_max_NaN_f16x2.u32 ptx_min_xorsign_abs_f16x2.u32 ptx_fma_rn_relu_f16x2.u32
ptx_add_rn_sat_f16x2.u32 ptx_mul_rn_sat_f16x2.u32 ptx_fma_rn_sat_f16x2.u32 ptx_setp_eq_f16.u16 ptx_setp_geu_f16.u16
ptx_setp_le_f16x2.u32 ptx_set_neu_f16x2_f16x2.u32 ptx_set_gt_f16_f16.u16 ptx_low_f16.u32 ptx_high_f16.u32
ptx_swap_f16.u32 ptx_both_f16.u16 ptx_pack_f16.u16 ptx_selp_f16.u16 ptx_max_NaN_bf16.u16 ptx_min_xorsign_abs_bf16.u16
ptx_fma_rn_relu_bf16.u16 ptx_max_NaN_bf16x2.u32 ptx_min_xorsign_abs_bf16x2.u32 ptx_fma_rn_relu_bf16x2.u32
ptx_setp_eq_bf16.u16 ptx_setp_geu_bf16.u16 ptx_setp_le_bf16x2.u32 ptx_set_neu_bf16x2_bf16x2.u32
ptx_set_gt_bf16_f16.u16 ptx_low_bf16.u32 ptx_high_bf16.u32 ptx_swap_bf16.u32 ptx_both_bf16.u16 ptx_pack_bf16.u16
ptx_selp_bf16.u16 ptx_cvt_rn_f16.u32 ptx_cvt_rn_f16.i16 ptx_cvt_rn_f16.f64 ptx_cvt_f64_f16.u16 ptx_cvt_rzi_s32_f16.u16
ptx_cvt_rni_u32_f16.u16 ptx_cvt_rmi_s16_f16.u16 ptx_cvt_rpi_f16_f16.u16 ptx_cvt_rn_bf16_f16.u16 ptx_cvt_rn_bf16.u32
ptx_cvt_rn_bf16.i16 ptx_cvt_rn_bf16.f64 ptx_cvt_f64_bf16.u16 ptx_cvt_rzi_s32_bf16.u16 ptx_cvt_rni_u32_bf16.u16
ptx_cvt_rmi_s16_bf16.u16 ptx_cvt_rpi_bf16_bf16.u16 ptx_cvt_rn_f16_bf16.u16 ptx_lop3_or.u32 ptx_cnot.u64 ptx_high.u32
ptx_shuffle_quarters.u32 ptx_high.u64 ptx_shuffle_quarters.u64 ptx_dp4a_s32_u32.i32 ptx_addc.i32 ptx_subc.i32
ptx_madc.i32 ptx_madc_lo.i32 ptx_madc_lo.u32 ptx_madc_lo.u64 ptx_cvt_sat_s8.u32 ptx_cvt_sat_u8.u32 ptx_cvt_sat_u16.u32
ptx_cvt_sat_s8.i16 ptx_cvt_sat_u8.i16 ptx_cvt_sat_s16.i64 ptx_cvt_sat_u64.i64 ptx_cvt_sat_u32.u64 ptx_cvt_sat_s64.u64
ptx_cvt_sat_u64.i32 ptx_cvt_s32_s8.u32 ptx_cvt_u16_s8.u32 ptx_cvt_s16_u32.u32 ptx_cvt_u64_s16.u32
ptx_cvt_pack_sat_u4.i32 ptx_cvt_pack_sat_s4.i32 ptx_cvt_pack_sat_u2.i32 ptx_cvt_pack_sat_s2.i32 ptx_min.f32
ptx_max.f32 ptx_min.f64 ptx_max.f64 ptx_min_NaN.f32 ptx_max_NaN.f32 ptx_max_xorsign_abs.f32 ptx_add_rn_sat.f32
ptx_mul_rn_sat.f32 ptx_fma_rn_sat.f32 ptx_cvt_rn_sat_f32.i32 ptx_cvt_rn_sat_f32.f64 ptx_cvt_sat_f64.f32
ptx_cvt_rpi_sat_f32.f32 ptx_testp_finite.f32 ptx_testp_infinite.f32 ptx_testp_number.f32 ptx_testp_subnormal.f32
ptx_setp_ne.f32 ptx_setp_equ.f32 ptx_setp_leu.f32 ptx_setp_gtu.f32 ptx_setp_num.f32 ptx_setp_nan.f32
ptx_set_geu_f32.f32 ptx_testp_finite.f64 ptx_testp_infinite.f64 ptx_testp_number.f64 ptx_testp_subnormal.f64
ptx_setp_ne.f64 ptx_setp_equ.f64 ptx_setp_leu.f64 ptx_setp_gtu.f64 ptx_setp_num.f64 ptx_setp_nan.f64
ptx_set_geu_f32.f64 ptx_cvt_rzi_s8.f32 ptx_cvt_rzi_u16.f32 ptx_cvt_rzi_s64.f32 ptx_cvt_rni_u8.f32 ptx_cvt_rmi_s16.f32
ptx_cvt_rpi_u64.f32 ptx_cvt_rzi_s32.f64 ptx_cvt_rzi_u16.f64 ptx_cvt_rn_f32_s8.u32 ptx_cvt_rn_f32_u8.u32
ptx_cvt_rn_f32_s16.u32 ptx_cvt_rn_f32_u16.u32 ptx_cvt_rn_f64_s16.u32 ptx_set_ge_u32.i64 ptx_set_eq_u32.f64
ptx_setp_lt_or_second.f32 ptx_setp_ge_xor_second.f64 ptx_setp_eq_xor_second.u64 ptx_set_lt_and_s32.i32
ptx_set_ne_or_f32.u32 ptx_set_ge_xor_u32.f32 ptx_slct.f32 ptx_if_xor.u32 ptx_if_shr.i32 ptx_if_add.f32 ptx_if_abs.f32
)";

bool is_operation_of_version_5(const Expr& expr) { return expr.op != nullptr && is_new_in_version_5(*expr.op); }

}  // namespace

bool is_new_in_version_5(const Op& op) {
  static const std::set<const Op*> kRows = [] {
    std::set<const Op*> rows;
    std::istringstream names(kOperationsOfVersion5);
    for (std::string name; names >> name;) rows.insert(find_op(name));
    return rows;
  }();
  return kRows.contains(&op);
}

int oldest_version_for(const Program& program) {
  if (has_expression(program, is_operation_of_version_5)) return 5;
  if (std::ranges::any_of(program.globals, [](const Variable& global) { return !global.fill.near.empty(); })) return 4;
  if (!program.spellings.empty()) return 3;
  const FeatureSet features = features_of(program);
  bool is_new = false;
  for (size_t feature = index_of(Feature::kFp8); feature <= index_of(Feature::kDistributedShared); ++feature) {
    is_new |= features.has(kFeatures[feature].feature);
  }
  const auto is_aligned = [](const Variable& variable) { return variable.alignment != 0; };
  for_each_function(program, [&](const Function& each) { is_new |= std::ranges::any_of(each.locals, is_aligned); });
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    is_new |= intrinsic.row->role == Role::kCollective && intrinsic.results.empty();
  });
  return is_new || std::ranges::any_of(program.globals, is_aligned) ? 2 : 1;
}

}  // namespace warpdiff::text
