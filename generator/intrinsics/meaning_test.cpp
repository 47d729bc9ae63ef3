#include <gtest/gtest.h>

#include "generator/intrinsics/testing/small_kernel.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

// What one thread ends with, worked out from NVIDIA's manuals.
struct Meaning {
  const char* name;
  const char* statements;
  size_t thread;
  Word value;
  const char* launch = "threads(32)";
};

constexpr auto kMeanings = std::to_array<Meaning>({
    {"ShuffleKeepsToItsPartOfTheWarp", "v = shfl.u32(0xffffffff:u32, t, 11:u32, 2:u32)", 17, 19},
    {"ShuffleUp", "v = shfl_up.u32(0xffffffff:u32, t, 2:u32, 2:u32)", 18, 16},
    {"ShuffleUpStopsAtItsPart", "v = shfl_up.u32(0xffffffff:u32, t, 2:u32, 2:u32)", 17, 17},
    {"ShuffleDown", "v = shfl_down.u32(0xffffffff:u32, t, 2:u32, 0:u32)", 29, 31},
    {"ShuffleDownStopsAtTheEnd", "v = shfl_down.u32(0xffffffff:u32, t, 2:u32, 0:u32)", 30, 30},
    {"ShuffleXorReadsNoLaterPart", "v = shfl_xor.u32(0xffffffff:u32, t, 16:u32, 1:u32)", 3, 3},
    {"ShuffleXorReadsAnEarlierPart", "v = shfl_xor.u32(0xffffffff:u32, t, 16:u32, 1:u32)", 19, 3},
    {"ReductionLeavesOutAnAbsentLane", "if (ne.u32(t, 5:u32)) {; v = reduce_add.u32(0xffffffdf:u32, t); }", 0, 491},
    {"Ballot", "if (lt.u32(t, 4:u32)) {; v = ballot.bool(15:u32, ne.u32(t, 2:u32)); }", 2, 11},
    {"MatchAny", "v = match_any.u32(0xffffffff:u32, and.u32(t, 3:u32))", 1, 0x22222222},
    {"MatchAll", "v = match_all.u32(0xffffffff:u32, 7:u32); w = match_all.u32(0xffffffff:u32, t); v = xor.u32(v, w)", 1,
     0xffffffff},
    {"CountingBarrier", "i = syncthreads_count.bool(lt.u32(t, 5:u32)); v = cvt.u32.i32(i)", 9, 5},
    {"SmallMatrixProduct",
     "q = mma_s8_s8.u32(0xffffffff:u32, eq.u32(t, 9:u32) ? 0xff0000:u32 : 0:u32, eq.u32(t, 29:u32) ? 0x30000:u32 : "
     "0:u32, 10:u32, 20:u32); "
     "v = cvt.u32.u64(shr.u64(q, 32:u32))",
     11, 17},
    {"SignedByteLoad", "i = @ldg_s8(b[1]); v = cvt.u32.i32(i)", 0, 0xffffff85},
    {"UnalignedView", "v = @load_unaligned_u32(@byte(b, 1))", 0, 0x85040302},
    {"VectorLoad", "v, w = @ld_global_nc_v2_u32(b[2]); v = sub.u32(w, v)", 0, 1},
    {"NarrowStoreKeepsTheRest", "a[0] = 0x11223344:u32; @st_u16(@byte(a[0], 2), 0xabcdef:u32); v = a[0]", 0,
     0xcdef3344},
    {"PolicyChangesNothing", "q = @createpolicy_L2_evict_last(); v = @ld_global_L2_cache_hint_u32(b[4], q)", 0, 5},
    {"AnnotatedStore", "q = @createpolicy_L2_evict_last(); @annotated_store_u32(g[t], 6:u32, q); v = g[t]", 0, 6,
     "threads(8)"},
    {"PackedHalfSums", "@red_global_add_noftz_f16x2(g[0], 0x40003c00:u32); @syncthreads(); v = g[0]", 0, 0x54005000},
    {"SharedSingleSum",
     "s[t] = 0:u32; @syncthreads(); @red_shared_add_f32(s[0], 0x40000000:u32); @syncthreads(); v = s[0]", 0,
     0x42800000},
    {"SharedDoubleSum",
     "s[t] = 0:u32; @syncthreads(); @atom_shared_add_f64(s[0], 0x4000000000000000:u64); @syncthreads(); v = s[1]", 0,
     0x40500000},
    {"AuditOfCompetingAtomics", "@audited_add_u32(g[0], t); @syncthreads(); v = g[1]", 0, 496 * 496},
    {"WideCompareAndSwap",
     "if (eq.u32(t, 0:u32)) {; q, r = @atom_cas_b128(g[0], 0:u64, 0:u64, 7:u64, 9:u64); "
     "q, r = @atom_cas_b128(g[0], 7:u64, 0:u64, 1:u64, 1:u64); v = g[2]; }",
     0, 9},
    {"CopyFillsWithZeros", "@cp_async_ca_4_zfill(s[t], b[0], 3:u32); @cp_async_wait_all(); v = s[t]", 3, 0x030201},
    {"CopyIgnoresItsSource", "@cp_async_ca_4_ignore(s[t], b[0], true); @cp_async_wait_all(); v = add.u32(s[t], 1:u32)",
     3, 1},
    {"BulkLoad",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, 1:u32); @fence_proxy_async(); }; @syncthreads(); "
     "@elected_mbarrier_arrive_expect_tx(m, 32:u32); @elected_bulk_load(s[0], b[0], 32:u32, m); "
     "@mbarrier_try_wait_parity(m, 0:u32); v = s[7]",
     5, 8},
    {"BulkReduction",
     "if (eq.u32(t, 0:u32)) {; g[1] = 5:u32; @store_v4_u32(s[0], 1:u32, 2:u32, 3:u32, 4:u32); "
     "@fence_proxy_async(); @bulk_reduce_add_u32(g[0], s[0], 16:u32); @cp_async_bulk_commit_group(); "
     "@cp_async_bulk_wait_group(0:u32); v = g[1]; }",
     0, 7},
    {"FlagFromTheOtherArm",
     "if (eq.u32(t, 0:u32)) {; flag = 0:u32; }; @syncthreads(); if (lt.u32(t, 31:u32)) {; @await(flag, 1:u32); "
     "v = s[0]; } else {; s[0] = 42:u32; @signal(flag, 1:u32); }",
     0, 42},
    {"LoadedMatrix", "s[t] = t; @syncthreads(); v = @ldmatrix_x1(s[mul.u32(xor.u32(and.u32(t, 7:u32), 1:u32), 4:u32)])",
     9, 13},
    {"TransposedMatrix", "v = @movmatrix(mul.u32(t, 0x10001:u32))", 9, 13 << 16 | 9},
    {"StoredMatrix", "@stmatrix_x1(s[mul.u32(xor.u32(and.u32(t, 7:u32), 1:u32), 4:u32)], t); @syncthreads(); v = s[13]",
     0, 9},
    {"HalfMatrixProduct",
     "c0, c1, c2, c3 = @mma_m16n8k8_f32_f16_f16(eq.u32(t, 9:u32) ? 0x4000:u32 : 0:u32, 0:u32, eq.u32(t, 29:u32) ? "
     "0x4200:u32 : 0:u32, 1.0:f32, 5.0:f32, 1.0:f32, 1.0:f32); "
     "v = bits.f32(c1)",
     11, 0x41300000},
    {"WarpGroupProduct",
     "s[t] = 0x01010101:u32; @fence_proxy_async(); @syncthreads(); "
     "v, w, x, y = @wgmma_m64n8k32_s32_s8_s8(1:u32, 0:u32, 0:u32, 0:u32, 10:u32, 0:u32, 0:u32, 0:u32, s[0])",
     100, 14, "threads(128)"},
    {"RemoteLoad", "s[t] = @block; @cluster_sync(); v = @remote_load_u32(s[t], 1:u32); @cluster_sync()", 0, 1,
     "blocks(2) threads(32) cluster(2)"},
});

class IntrinsicMeaning : public testing::TestWithParam<Meaning> {};

TEST_P(IntrinsicMeaning, IsTheManuals) {
  const Meaning& meaning = GetParam();
  const Interpretation run = run_small_kernel(statements_from(meaning.statements), meaning.launch);
  ASSERT_EQ(run.problem, "");
  EXPECT_EQ(element_of(run.outputs[0], Scalar::kU32, meaning.thread), meaning.value);
}

[[maybe_unused]] void PrintTo(const Meaning& meaning, std::ostream* out) { *out << meaning.name; }

INSTANTIATE_TEST_SUITE_P(Rows, IntrinsicMeaning, testing::ValuesIn(kMeanings), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpdiff
