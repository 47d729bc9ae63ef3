#include "generator/interp/interpret.h"

#include <gmock/gmock.h>

#include <cstring>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

using Ints = std::vector<int32_t>;

// The first output of a program that must be defined.
Ints run(const std::string& launch, const std::string& text) {
  const Interpretation result = interpret(parse("warpdiff 1\nlaunch " + launch + "\n" + text, "test"));
  if (!result.defined()) {
    ADD_FAILURE() << result.problem;
    return {};
  }
  Ints values(result.outputs[0].size() / sizeof(int32_t));
  std::memcpy(values.data(), result.outputs[0].data(), result.outputs[0].size());
  return values;
}

// The final `v` of four threads, each of which starts with its number in `t` and with 0 in `v`.
Ints run_four(const std::string& statements, const std::string& declarations = "", const std::string& locals = "") {
  return run("threads(4)", declarations + "\nrow i32 out[1]\nkernel {\ni32 t\ni32 v\ni32 i\ni32 j\n" + locals +
                               "\nt = cvt.i32.u32(@thread)\nv = 0\n" + statements + "\nout[0] = v\n}");
}

TEST(Interpret, GivesEachThreadItsRow) {
  EXPECT_EQ(run("blocks(2) threads(2)", R"(
    row const i32 in[2] = {1, 2, 3, 4, 5, 6, 7, 8}
    argument i32 scale = {10}
    row i32 out[1]
    kernel {
      out[0] = add.i32(mul.i32(in[0], scale), in[1])
    })"),
            (Ints{12, 34, 56, 78}));
}

TEST(Interpret, NumbersThreadsWithXFastest) {
  const Ints all = run("blocks(2) threads(5, 3, 6)", R"(
    row u32 out[7]
    kernel {
      out[0] = @thread
      out[1] = @thread_x
      out[2] = @thread_y
      out[3] = @thread_z
      out[4] = @lane
      out[5] = @block
      out[6] = @block_size
    })");
  ASSERT_EQ(all.size(), 180 * 7);
  EXPECT_EQ(Ints(all.end() - 14, all.end() - 7), (Ints{88, 3, 2, 5, 24, 1, 90}));
}

TEST(Interpret, BranchesAndReturnsByLane) {
  EXPECT_EQ(run_four(R"(
    if (eq.i32(t, 0)) {
      v = 10
    } else if (eq.i32(t, 1)) {
      out[0] = -1
      return
    } else {
      v = eq.i32(t, 2) ? 7 : div.i32(20, sub.i32(t, 2))
    })"),
            (Ints{10, -1, 7, 20}));
}

TEST(Interpret, TestsLoopsBeforeOrAfterEachTrip) {
  const std::string rest = " (i = 0; i < t; i += 2) {\nv = add.i32(v, 10)\n}\nv = add.i32(v, i)";
  EXPECT_EQ(run_four("for" + rest), (Ints{0, 12, 12, 24}));
  EXPECT_EQ(run_four("while" + rest), (Ints{0, 12, 12, 24}));
  EXPECT_EQ(run_four("do" + rest), (Ints{12, 12, 12, 24}));
  EXPECT_EQ(run_four("goto" + rest), (Ints{12, 12, 12, 24}));
}

TEST(Interpret, CountsDownWhileTheConditionHolds) {
  EXPECT_EQ(run_four("for (i = 2; i > -1 && ne.i32(i, t); i -= 1) {\n}\nv = i"), (Ints{0, 1, 2, -1}));
}

TEST(Interpret, JumpsOutOfNestedLoops) {
  EXPECT_EQ(run_four(R"(
    outer: for (i = 0; i < 3; i += 1) {
      for (j = 0; j < 2; j += 1) {
        if (eq.i32(i, t)) {
          break outer
        }
        if (eq.i32(j, 1)) {
          continue outer
        }
        v = add.i32(v, 10)
      }
      v = 1000
    }
    v = add.i32(v, i))"),
            (Ints{0, 11, 22, 33}));
}

TEST(Interpret, SkipsTheHeadOnlyOnTheFirstTrip) {
  EXPECT_EQ(run_four(R"(
    goto (i = 0; i < t; i += 1) skip (ne.i32(t, 2)) {
      v = add.i32(v, 10)
    } then {
      v = add.i32(v, 1)
    })"),
            (Ints{1, 1, 22, 23}));
}

TEST(Interpret, FallsThroughCases) {
  EXPECT_EQ(run_four(R"(
    pick: switch (sub.i32(t, 1)) {
      case -1:
        v = add.i32(v, 1)
      default:
        v = add.i32(v, 10)
      case 1:
        v = add.i32(v, 100)
        break pick
      case 2:
        v = add.i32(v, 1000)
    })"),
            (Ints{111, 110, 100, 1000}));
  EXPECT_EQ(run_four("switch (t) {\ncase 1:\nv = 5\n}\nv = add.i32(v, 1)"), (Ints{1, 6, 1, 1}));
}

TEST(Interpret, LeavesScopes) {
  const std::string rest = "{\nif (lt.i32(t, 2)) {\nbreak done\n}\nv = 5\n}\nv = add.i32(v, 1)";
  EXPECT_EQ(run_four("done: " + rest), (Ints{1, 1, 6, 6}));
  EXPECT_EQ(run_four("done: lambda " + rest), (Ints{1, 1, 6, 6}));
}

TEST(Interpret, RecursesAndCallsThroughPointers) {
  EXPECT_EQ(run_four("v = (eq.i32(t, 1) ? negate : factorial)(add.i32(t, 1))", R"(
    function negate(i32 n) -> i32 {
      return neg.i32(n)
    }
    function factorial(i32 n) -> i32 {
      if (lt.i32(n, 2)) {
        return 1
      }
      return mul.i32(factorial(sub.i32(n, 1)), n)
    })"),
            (Ints{1, -2, 6, 24}));
}

TEST(Interpret, ReferencesAliasAndValuesDoNot) {
  EXPECT_EQ(run_four("mix(v, v, t)\nv = add.i32(v, t)", R"(
    function mix(i32& a, const i32& b, i32 c) {
      a = 10
      a = mul.i32(b, c)
      c = 1000
    })"),
            (Ints{0, 11, 22, 33}));
}

TEST(Interpret, FollowsPointersIntoEachSpace) {
  EXPECT_EQ(run_four(R"(
    grid[1][1] = 5
    if (eq.i32(t, 0)) {
      common[1] = 6
    }
    @syncthreads()
    p = lt.i32(t, 2) ? (eq.i32(t, 0) ? &const grid[1][0] : &const common[0]) : (eq.i32(t, 2) ? &const table[1] : &const zeros[0])
    v = add.i32(p[1], @is_shared(p) ? 100 : @is_local(p) ? 200 : @is_constant(p) ? 300 : @is_global(p) ? 400 : 0))",
                     "shared i32 common[2]\nconstant i32 table[3] = {1, 2, 3}\ndevice i32 zeros[2]",
                     "i32 grid[2][2]\nconst i32* p"),
            (Ints{205, 106, 303, 400}));
}

TEST(Interpret, CopiesRecordsWhole) {
  EXPECT_EQ(run_four(R"(
    a.pair[0] = t
    a.pair[1] = 10
    a.either.narrow = 3:u8
    a = a
    b[1] = swapped(a)
    v = add.i32(sub.i32(b[1].pair[0], a.pair[0]), cvt.i32.u8(b[1].either.narrow)))",
                     R"(
    union Either {
      i32 wide
      u8 narrow
    }
    struct Empty {
    }
    class Outer {
      Either either
      Empty nothing
      i32 pair[2]
    }
    function swapped(Outer x) -> Outer {
      i32 kept
      kept = x.pair[0]
      x.pair[0] = x.pair[1]
      x.pair[1] = kept
      return x
    })",
                     "Outer a\nOuter b[2]"),
            (Ints{13, 12, 11, 10}));
}

TEST(Interpret, TruncatesAndExtendsBitFields) {
  const std::string record = "struct Bits {\ni32 s : 2\nu32 u : 2\n}";
  EXPECT_EQ(run_four("b.s = add.i32(t, 4)\nv = b.s", record, "Bits b"), (Ints{0, 1, -2, -1}));
  EXPECT_EQ(run_four("b.u = add.u32(@thread, 2:u32)\nv = cvt.i32.u32(b.u)", record, "Bits b"), (Ints{2, 3, 0, 1}));
}

TEST(Interpret, ViewsBytesLittleEndian) {
  EXPECT_EQ(run_four("a[0] = 0x0201:u16\na[1] = 0x0403:u16\n@byte(v, t) = @byte(a, t)", "", "u16 a[2]"),
            (Ints{0x01, 0x0200, 0x030000, 0x04000000}));
}

TEST(Interpret, ExchangesAcrossABarrier) {
  EXPECT_EQ(run_four("s[t] = mul.i32(t, 10)\n@syncthreads()\nv = s[sub.i32(3, t)]", "dynamic_shared i32 s[4]"),
            (Ints{30, 20, 10, 0}));
}

TEST(Interpret, AppliesAtomicsAcrossTheGrid) {
  EXPECT_EQ(run("blocks(3) threads(40)", R"(
    buffer u32 out[3] = {1000, 0, 0}
    kernel {
      @atomic_add(out[0], @block)
      @atomic_max(out[1], @thread)
      @atomic_inc(out[2], 49:u32)
    })"),
            (Ints{1120, 39, 20}));
  EXPECT_EQ(run_four("out[0] = t\nv = @atomic_cas(out[0], 2, 50)\nv = add.i32(v, out[0])"), (Ints{0, 2, 52, 6}));
}

TEST(Interpret, RunsWarpAndBlockOperations) {
  const Ints all = run("threads(34)", R"(
    row u32 out[2]
    kernel {
      i32 count
      out[0] = ballot.bool(lt.u32(@thread, 32:u32) ? 0xffffffff:u32 : 3:u32, eq.u32(and.u32(@thread, 3:u32), 1:u32))
      count = syncthreads_count.bool(gt.u32(@thread, 28:u32))
      out[1] = cvt.u32.i32(count)
    })");
  ASSERT_EQ(all.size(), 68);
  EXPECT_EQ(Ints(all.begin() + 62, all.end()), (Ints{0x22222222, 5, 2, 5, 2, 5}));
}

TEST(Interpret, NamesTheThreadTheCauseAndTheExpression) {
  const Interpretation result = interpret(parse(R"(warpdiff 1
    launch blocks(2) threads(8)
    row u32 out[8]
    kernel {
      out[add.u32(@thread, @block)] = 1:u32
    })",
                                                "test"));
  EXPECT_EQ(result.problem, "block 1, thread 7: index out of bounds: out[add.u32(@thread, @block)]");
}

TEST(Interpret, RunsOutOfFuelInOneThreadOrInMany) {
  const auto status = [](const std::string& launch, const std::string& trips) {
    const std::string kernel = "\nkernel {\ni32 i\nfor (i = 0; i < " + trips + "; i += 1) {\n}\n}";
    return interpret(parse("warpdiff 1\nlaunch " + launch + kernel, "test")).status;
  };
  using enum Interpretation::Status;
  EXPECT_EQ(status("threads(1)", "10000"), kDefined);
  EXPECT_EQ(status("threads(1)", "2000000000"), kOutOfFuel);
  EXPECT_EQ(status("blocks(64) threads(256)", "10000"), kOutOfFuel);
}

}  // namespace
}  // namespace warpdiff
