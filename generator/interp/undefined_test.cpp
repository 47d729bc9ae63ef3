#include <gmock/gmock.h>

#include "generator/interp/interpret.h"
#include "generator/interp/testing/one_line.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// Two kernels that differ only in what stands for the `$` in `body`.
struct Twins {
  const char* name;
  const char* body;  // A semicolon ends a line.
  const char* defined;
  const char* undefined;
  const char* cause;
  const char* launch = "threads(64)";
};

constexpr std::string_view kPrelude = R"(
union Either {
  u32 wide
  u8 narrow
}
struct Pair {
  u32 a
  u32 b
}
struct Bits {
  u32 a : 3
  u32 b : 3
  u32 whole
  u32 c : 3
}
struct Holder {
  u32 cells[2]
  u32 after
}
shared u32 s[64]
shared u32* shared_pointer
shared Pair shared_pair
shared Bits shared_bits
shared Either shared_either
shared volatile u32 shared_volatile
device u32 total
device u32* null
device Either zeroed
constant u32 table[2]
argument u32 given
buffer u32 grid_wide[128]
row u32 out[2]
function own_address() -> u32* {
  u32 gone
  gone = 1:u32
  return &gone
}
function same_address(u32* pointer) -> u32* {
  return pointer
}
function parameter_is_local(u32 x) -> bool {
  return @is_local(&x)
}
function add_one(u32& x) {
  @atomic_add(x, 1:u32)
}
function wait() {
  @syncthreads()
}
function also_wait() {
  @syncthreads()
}
function descend(i32 depth) -> i32 {
  return gt.i32(depth, 0) ? descend(sub.i32(depth, 1)) : 0
}
function descend_laden(i32 depth) -> i32 {
  u32 load[400]
  return gt.i32(depth, 0) ? descend_laden(sub.i32(depth, 1)) : 0
}
kernel {
  u32 t
  u32 v
  i32 i
  bool b
  u32 a[2][2]
  u32* p
  const u32* c
  Either either
  Pair pair
  Pair copy
  Holder holder
  t = @thread
)";

constexpr const char* kBounds = "index out of bounds";
constexpr const char* kUninitialised = "uninitialised read";
constexpr const char* kRace = ": race";
constexpr const char* kBarrier = "does not reach a barrier";
constexpr const char* kMask = "the mask is not";
constexpr const char* kUnfixedSpace = "does not fix";
constexpr const char* kForeign = "another thread's memory";
constexpr const char* kTwoBlocks = "blocks(2) threads(64)";
constexpr const char* kExcused = "threads(64) returns_before_barriers";

const std::vector<Twins> kValues = {
    {"ZeroDivisor", "v = div.u32(7:u32, xor.u32(t, $:u32))", "64", "63", "outside its domain"},
    {"UniformShift", "v = $:u32; v = shl.u32(t, v)", "31", "32", "outside its domain"},
    {"UnchosenSide", "v = ne.u32(t, $:u32) ? div.u32(7:u32, t) : t", "0", "1", "outside its domain"},
    {"CounterOverflow", "for (i = 2147483645; i < 2147483647; i += $) {; }", "2", "3", "counter overflow"},
    {"CounterUnderflow", "do (i = -2147483647; i > 0; i -= $) {; }", "1", "2", "counter overflow"},
    {"DeepRecursion", "i = descend($)", "6", "9", "recursion too deep"},
    {"LargeFrames", "i = descend_laden($)", "1", "5", "stack may overflow"},
};

const std::vector<Twins> kPlaces = {
    {"InnerIndex", "i = $; a[0][i] = t", "1", "2", kBounds},
    {"OuterIndex", "i = $; a[i][0] = t", "1", "2", kBounds},
    {"NegativeIndex", "i = $; s[t] = t; @syncthreads(); v = s[cvt.i8.i32(i)]", "0", "-1", kBounds},
    {"WideIndex", "out[add.u64($:u64, 0:u64)] = t", "1", "0x100000001", kBounds},
    {"PointerPastItsRow", "p = &a[0][$]; p[1] = t", "0", "1", kBounds},
    {"PointerPastItsMember", "p = &holder.cells[0]; p[$] = t", "1", "2", kBounds},
    {"PointerPastAScalar", "p = &pair.a; p[$] = t", "0", "1", kBounds},
    {"PointerIntoTheNextThreadsRow", "p = &out[1]; p[$] = t", "0", "1", kBounds},
    {"BytePastAnElement", "i = $; @byte(out[0], i) = 1:u8", "3", "4", kBounds},
    {"BytePastAnArray", "i = $; @byte(out, i) = 1:u8", "7", "8", kBounds},
    {"LocalOfOneLane", "if (ne.u32(t, $:u32)) {; v = t; }; out[0] = v", "64", "40", kUninitialised},
    {"LocalElement", "a[0][and.u32(t, 1:u32)] = t; v = a[0][and.u32($, 1:u32)]", "t", "@block", kUninitialised},
    {"SharedOfAnEarlierBlock", "if (lt.u32(@block, $:u32)) {; s[t] = t; }; v = s[t]", "2", "1", kUninitialised,
     kTwoBlocks},
    {"LocalOfAnEarlierBlock", "if (lt.u32(@block, $:u32)) {; v = t; }; t = v", "2", "1", kUninitialised, kTwoBlocks},
    {"HalfARecord", "pair.a = t; pair.$ = t; copy = pair", "b", "a", kUninitialised},
    {"ByteOfNothing", "@byte($, 0) = 1:u8", "t", "v", kUninitialised},
    {"AtomicOnNothing", "$; @atomic_add(s[t], t)", "s[t] = t", "v = t", kUninitialised},
    {"InactiveMember", "either.wide = t; $; v = either.wide", "v = t", "either.narrow = 1:u8", "inactive union"},
    {"ZeroedUnion", "v = $", "zeroed.wide", "cvt.u32.u8(zeroed.narrow)", "inactive union"},
    {"Dangling", "p = $; v = p[0]", "same_address(&t)", "own_address()", "dangling"},
    {"Null", "p = $; v = p[0]", "&total", "null", "null"},
    {"ForeignLocal", "if (eq.u32(t, 0:u32)) {; shared_pointer = $; }; @syncthreads(); v = shared_pointer[0]", "&total",
     "&t", kForeign},
    {"ForeignRow", "if (eq.u32(t, 0:u32)) {; shared_pointer = $; }; @syncthreads(); v = shared_pointer[0]",
     "&grid_wide[0]", "&out[0]", kForeign},
    {"AtomicOnALocal", "add_one($)", "total", "t", "a space that the intrinsic cannot use"},
    {"WrongSpace", "c = @via_$(&const table[0])", "constant", "global", "another space"},
    {"SpaceOfAnArgument", "b = @is_global(&const $)", "total", "given", kUnfixedSpace},
    {"SpaceOfAParameter", "b = $", "@is_local(&t)", "parameter_is_local(t)", kUnfixedSpace},
    {"SpaceOfAMappedPointer", "p = @via_$(&s[0]); b = @is_shared(&p[1])", "shared", "cluster", kUnfixedSpace},
};

const std::vector<Twins> kSynchronisation = {
    {"DivergentBarrier", "if (lt.u32($, 1:u32)) {; wait(); }", "@block", "t", kBarrier},
    {"BarriersInBothArms", "(lt.u32($, 32:u32) ? wait : also_wait)()", "@block", "t", kBarrier},
    {"UnequalTrips", "for (i = 0; i < cvt.i32.u32($); i += 1) {; @syncthreads(); }", "@block_size", "t", kBarrier},
    {"ReturnBeforeBarrier", "if (eq.u32(t, $:u32)) {; return; }; @syncthreads()", "64", "3", kBarrier},
    {"ExcusedOnlyIfGone", "skip: {; if (eq.u32(t, 3:u32)) {; $; }; @syncthreads(); }", "return", "break skip", kBarrier,
     kExcused},
    {"NotExcusedFromCounting", "if (eq.u32(t, 3:u32)) {; return; }; $", "@syncthreads()",
     "i = syncthreads_count.bool(true)", kBarrier, kExcused},
    {"MaskNamesAnAbsentLane", "if (lt.u32(@lane, 4:u32)) {; @syncwarp($:u32); }", "15", "31", kMask},
    {"MaskOmitsALane", "if (lt.u32(@lane, 4:u32)) {; v = ballot.bool($:u32, true); }", "15", "7", kMask},
    {"MaskOfAPartialWarp", "@syncwarp($:u32)", "0xff", "0xffffffff", kMask, "threads(8)"},
    {"ShuffleFromAnAbsentLane", "v = shfl.u32(0xff:u32, t, $:u32, 0:u32)", "7", "8", "does not take part",
     "threads(8)"},
};

const std::vector<Twins> kRaces = {
    {"EqualStores", "s[$] = 1:u32", "t", "0", kRace},
    {"Volatile", "if (lt.u32(t, $:u32)) {; shared_volatile = t; }", "1", "2", kRace},
    {"ReadAfterWrite", "s[t] = t; $; v = s[xor.u32(t, 1:u32)]", "@syncwarp(0xffffffff:u32)", "v = t", kRace},
    {"WriteAfterRead", "s[t] = t; @syncthreads(); v = s[0]; $; s[t] = v", "@syncthreads()", "v = t", kRace},
    {"WithinAStatement", "s[t] = t; @syncthreads(); s[t] = s[xor.u32(t, $:u32)]", "0", "1", kRace},
    {"AcrossWarps", "s[t] = t; @syncwarp(0xffffffff:u32); v = s[xor.u32(t, $:u32)]", "31", "32", kRace},
    {"AfterAnotherWarpsRead", "if (lt.u32(@lane, 1:u32)) {; v = total; }; $; if (eq.u32(t, 32:u32)) {; total = t; }",
     "@syncthreads()", "@syncwarp(0xffffffff:u32)", kRace},
    {"PartOfAWarpSynchronised",
     "s[t] = t; if (lt.u32(@lane, $:u32)) {; @syncwarp(shr.u32(0xffffffff:u32, sub.u32(32:u32, $:u32))); }; "
     "v = s[xor.u32(t, 16:u32)]",
     "32", "16", kRace},
    {"CountingBarrier", "s[t] = t; $; v = s[0]", "i = syncthreads_count.bool(true)", "v = t", kRace},
    {"AcrossBlocks", "@syncthreads(); grid_wide[add.u32(t, mul.u32(@block, $:u32))] = t", "64", "63", kRace,
     kTwoBlocks},
    {"ReadOfAGridWideSum", "@atomic_add(total, t); @syncthreads(); v = $", "t", "total", kRace, kTwoBlocks},
    {"MixedAtomics", "@atomic_add(total, t); @atomic_$(total, t)", "add", "xor", kRace},
    {"MixedAtomicsOfOneThread",
     "if (eq.u32(t, 0:u32)) {; @atomic_add(total, t); @atomic_$(total, t); }; @atomic_add(total, t)", "add", "or",
     kRace},
    {"UnequalExchanges", "@atomic_exch(total, $)", "5:u32", "t", kRace},
    {"UnequalSwaps", "@atomic_cas(total, 0:u32, $)", "5:u32", "t", kRace},
    {"AtomicResult", "v = @atomic_add(grid_wide[$], 1:u32)", "t", "0", kRace},
    {"RecordCopy", "pair.a = t; pair.b = t; if (eq.u32(t, 0:u32)) {; shared_pair = pair; }; $; v = shared_pair.b",
     "@syncthreads()", "v = t", kRace},
    {"AdjacentBitFields", "switch (t) {; case 0:; shared_bits.a = t; return; case 1:; shared_bits.$ = t; }", "c", "b",
     kRace},
    {"UnionMembers", "switch (t) {; case 0:; shared_either.narrow = 1:u8; return; case 1:; $ = t; }", "shared_pair.a",
     "shared_either.wide", kRace},
};

Interpretation run(const Twins& twins, const char* filling) {
  const std::string heading = std::string("warpdiff 1\nlaunch ") + twins.launch + std::string(kPrelude);
  return interpret(parse(heading + statements_from(twins.body, filling) + "\n}", twins.name));
}

class UndefinedBehaviour : public testing::TestWithParam<Twins> {};

TEST_P(UndefinedBehaviour, IsToldFromItsDefinedTwin) {
  const Interpretation defined = run(GetParam(), GetParam().defined);
  EXPECT_TRUE(defined.defined()) << defined.problem;
  const Interpretation undefined = run(GetParam(), GetParam().undefined);
  EXPECT_EQ(undefined.status, Interpretation::Status::kUndefined);
  EXPECT_THAT(undefined.problem, testing::HasSubstr(GetParam().cause));
}

[[maybe_unused]] void PrintTo(const Twins& twins, std::ostream* out) { *out << twins.name; }

INSTANTIATE_TEST_SUITE_P(Values, UndefinedBehaviour, testing::ValuesIn(kValues), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Places, UndefinedBehaviour, testing::ValuesIn(kPlaces), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Synchronisation, UndefinedBehaviour, testing::ValuesIn(kSynchronisation),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Races, UndefinedBehaviour, testing::ValuesIn(kRaces), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpdiff
