#include <gmock/gmock.h>

#include "generator/intrinsics/testing/small_kernel.h"

namespace warpdiff {
namespace {

// Two kernels that differ only in what stands for the `$`.
struct Misuse {
  const char* name;
  const char* statements;
  const char* defined;
  const char* undefined;
  const char* cause;
  const char* launch = "threads(64)";
};

constexpr auto kMisuses = std::to_array<Misuse>({
    {"ShuffleFromAnAbsentLane", "if (lt.u32(t, 4:u32)) {; v = shfl.u32(15:u32, t, $:u32, 0:u32); }", "3", "4",
     "does not take part"},
    {"WarpBarrierOrdersItsLanesOnly", "s[t] = t; if (lt.u32(t, 8:u32)) {; @syncwarp(255:u32); v = s[$]; }", "7", "8",
     "race"},
    {"FalseAssumption", "@assume(lt.u32(t, $:u32))", "64", "63", "domain"},
    {"Misaligned", "q = @load_u64(b[$])", "2", "1", "misaligned"},
    {"PastTheArray", "q = @load_unaligned_u64(b[$])", "6", "7", "past the end"},
    {"ReadOnlyCacheOnWritableMemory", "v = @ldg_u32($[0])", "b", "g", "read-only"},
    {"BlockAtomicAcrossBlocks", "@atomic_add_block(g[$], 1:u32)", "@block", "0", "race", "blocks(2) threads(64)"},
    {"InexactFloatSum", "@red_global_add_f32(g[0], $:u32)", "0x40000000", "0x3fc00000", "order"},
    {"CopyNotAwaited", "@cp_async_ca_4(s[t], b[0]); $; v = s[t]", "@cp_async_wait_all()", "@syncthreads()", "race"},
    {"LatestGroupStillPending",
     "@cp_async_ca_4(s[t], b[0]); @cp_async_commit_group(); @cp_async_wait_group($:u32); v = s[t]", "0", "1", "race"},
    {"UncommittedCopy", "@cp_async_ca_4(s[t], b[0]); $; @cp_async_wait_group(0:u32); v = s[t]",
     "@cp_async_commit_group()", "v = t", "race"},
    {"AnotherThreadsCopy", "@cp_async_ca_4(s[t], b[0]); @cp_async_wait_all(); $; v = s[0]", "@syncthreads()", "v = t",
     "race"},
    {"CopyOutlivesItsBlock", "@cp_async_ca_4(s[t], b[0]); $", "@cp_async_wait_all()", "v = t",
     "shared memory is in use"},
    {"ArrivalMissing",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, $:u32); @fence_proxy_async(); }; @syncthreads(); "
     "@mbarrier_arrive(m); @mbarrier_test_wait_parity(m, 0:u32)",
     "64", "65", "never happens"},
    {"ArrivalsOfTwoPhasesMix",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, $:u32); @fence_proxy_async(); }; @syncthreads(); "
     "@mbarrier_arrive(m)",
     "64", "32", "phase too early"},
    {"MbarrierNotPublished",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, 64:u32); @fence_proxy_async(); }; $; @mbarrier_arrive(m)",
     "@syncthreads()", "v = t", "race"},
    {"WriteAfterArrival",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, 64:u32); @fence_proxy_async(); }; @syncthreads(); $; "
     "@mbarrier_test_wait_parity(m, 0:u32); v = s[0]",
     "s[t] = t; @mbarrier_arrive(m)", "@mbarrier_arrive(m); s[t] = t", "race"},
    {"TransactionCountTooHigh",
     "if (eq.u32(t, 0:u32)) {; @mbarrier_init(m, 1:u32); @fence_proxy_async(); }; @syncthreads(); "
     "if (eq.u32(t, 0:u32)) {; @mbarrier_arrive_expect_tx(m, $:u32); @bulk_load(s[0], b[0], 16:u32, m); }; "
     "@mbarrier_try_wait_parity(m, 0:u32)",
     "16", "32", "never happens"},
    {"ProxyFenceMissing",
     "s[t] = t; $; @syncthreads(); if (eq.u32(t, 0:u32)) {; @bulk_store(g[0], s[0], 32:u32); "
     "@cp_async_bulk_commit_group(); @cp_async_bulk_wait_group(0:u32); }",
     "@fence_proxy_async()", "v = t", "race"},
    {"BulkStoreOnlyRead",
     "if (eq.u32(t, 0:u32)) {; @store_v4_u32(s[0], t, t, t, t); @fence_proxy_async(); "
     "@bulk_store(g[0], s[0], 16:u32); @cp_async_bulk_commit_group(); @cp_async_bulk_$(0:u32); v = g[0]; }",
     "wait_group", "wait_group_read", "race"},
    {"ArrivalOrdersOneWay",
     "if (lt.u32(t, 32:u32)) {; @barrier_$(1:u32, 64:u32); v = s[32]; } else {; s[t] = t; "
     "@barrier_sync(1:u32, 64:u32); }",
     "sync", "arrive", "uninitialised"},
    {"NamedBarrierLacksAWarp", "@barrier_sync(1:u32, $:u32)", "64", "96", "never happens"},
    {"FlagWithoutRelease",
     "if (eq.u32(t, 0:u32)) {; flag = 0:u32; }; @syncthreads(); if (eq.u32(t, 0:u32)) {; s[0] = 1:u32; $; }; "
     "@await(flag, 1:u32); v = s[0]",
     "@signal(flag, 1:u32)", "flag = 1:u32", "race"},
    {"MatrixInPartOfAWarp", "if (lt.u32(t, $:u32)) {; v = @movmatrix(t); }", "32", "31", "whole warps"},
    {"FractionInAProduct", "v, w = @mma_m16n8k8_f16_f16_f16($:u32, 0:u32, 0:u32, 0x3c003c00:u32, 0x3c003c00:u32)",
     "0x3c00", "0x3e00", "whole number"},
    {"RemoteBlockMayNotHaveStarted", "$; @remote_store_u32(s[t], t, xor.u32(@block, 1:u32)); @cluster_sync()",
     "@cluster_sync()", "@syncthreads()", "may not be running", "blocks(2) threads(64) cluster(2)"},
    {"RemoteBlockMayHaveEnded", "s[t] = t; @cluster_sync(); v = @remote_load_u32(s[t], xor.u32(@block, 1:u32)); $",
     "@cluster_sync()", "@syncthreads()", "block may", "blocks(2) threads(64) cluster(2)"},
    {"NoSuchRank", "s[t] = t; @cluster_sync(); v = @remote_load_u32(s[t], $:u32); @cluster_sync()", "1", "2",
     "no block of that rank", "blocks(2) threads(64) cluster(2)"},
});

class IntrinsicMisuse : public testing::TestWithParam<Misuse> {};

TEST_P(IntrinsicMisuse, IsToldFromItsDefinedTwin) {
  const Misuse& misuse = GetParam();
  EXPECT_EQ(run_small_kernel(statements_from(misuse.statements, misuse.defined), misuse.launch).problem, "");
  const Interpretation undefined =
      run_small_kernel(statements_from(misuse.statements, misuse.undefined), misuse.launch);
  EXPECT_EQ(undefined.status, Interpretation::Status::kUndefined);
  EXPECT_THAT(undefined.problem, testing::HasSubstr(misuse.cause));
}

[[maybe_unused]] void PrintTo(const Misuse& misuse, std::ostream* out) { *out << misuse.name; }

INSTANTIATE_TEST_SUITE_P(Rows, IntrinsicMisuse, testing::ValuesIn(kMisuses), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpdiff
