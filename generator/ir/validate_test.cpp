#include "generator/ir/validate.h"

#include <gmock/gmock.h>

#include "generator/input_error.h"
#include "generator/ir/build.h"
#include "generator/ir/purity.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"
#include "generator/text/testing/samples.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kDeclarations = R"(warpdiff 1
struct S { u32 bits : 3 }
union U { u32 word }
shared u32 s[4]
shared volatile u32 vs
constant u32 c
argument u32 a
row const u32 in[2]
function same(u32 x) -> u32 { return x }
function generic(u32 x) -> u32 template { return x }
function writes(u32 x) -> u32 {
  s[0] = x
  return x
}
function set(u32& x) {}
function count(i32& x) {}
function three(u32& x[3]) {}
)";

constexpr std::string_view kLocals = "kernel {\nu32 v\ni32 i\nS r\nU u\nu32* p\nconst u32* q\n";

using Cases = std::vector<std::pair<std::string, std::string>>;

// The error must be on the line where `part` ends.
void expect_refused(const std::string& before, const std::string& part, const std::string& after,
                    const std::string& cause) {
  const std::string line = std::to_string(std::ranges::count(before + part, '\n') + 1);
  EXPECT_THAT([&] { parse(before + part + after, "a"); },
              testing::ThrowsMessage<InputError>(AllOf(StartsWith("a:" + line + ": "), HasSubstr(cause))))
      << part;
}

TEST(Validate, RefusesBadLaunches) {
  const Cases cases = {
      {"threads(0)", "from 1 to 1024 threads"},
      {"threads(65536, 65536, 2)", "from 1 to 1024 threads"},
      {"threads(1, 1, 65)", "64 threads deep"},
      {"blocks(4194304) threads(1024)", "a grid has"},
      {"threads(1024) resident_blocks(3)", "can be resident"},
      {"resident_blocks(1) max_registers(32)", "exclude each other"},
      {"max_registers(256)", "max_registers is from"},
  };
  for (const auto& [part, cause] : cases) expect_refused("warpdiff 1\nlaunch ", part, "\nkernel {}", cause);
}

TEST(Validate, RefusesBadDeclarations) {
  const Cases cases = {
      {"struct S {}", "declared twice"},
      {"struct D { u32 x\nu8 x }", "declared twice"},
      {"struct D { u8 x : 9 }", "from 1 to 8 bits"},
      {"struct D { f32 x : 1 }", "a bit-field is an integer"},
      {"struct D align(2) { u32 x }", "power of two from 4"},
      {"struct D { u64 x[9000] }", "at most 65536 bytes"},
      {"union D { f32 x }", "only whole integers"},
      {"vector int2 { u32 x }", "2, 3 or 4 fields"},
      {"shared u32 same\nshared u32 s", "declared twice"},
      {"shared u32 g[0]", "from 1 to"},
      {"shared u32 g[65536][65536]", "from 1 to"},
      {"dynamic_shared u32 g[12288]", "shared memory exceeds"},
      {"dynamic_shared u32 g[1]\ndynamic_shared u32 h[1]", "one dynamic shared array"},
      {"shared u32 g = seed 1", "have a fill"},
      {"shared const u32 g", "can be const"},
      {"constant volatile u32 g", "can be volatile"},
      {"constant u32 g[16384]", "constant memory exceeds"},
      {"constant u32 g[2] = {1}", "needs 2 values, not 1"},
      {"constant S g", "no pointer, union, class or bit-field"},
      {"host_constant u32 k", "the kernel's symbol"},
      {"struct D { u32 x[1024] }\nargument D g", "more than 4096 bytes"},
      {"argument u32 g[2]", "cannot be an array"},
      {"buffer u32 g", "one extent"},
      {"buffer f32 g[1]", "must hold integers"},
      {"buffer restrict u32 g[1]", "can be restrict"},
      {"buffer u64 g[16777216]\nbuffer u64 h[16777216]", "global memory exceeds"},
      {"function f(u32 s) {}", "hides a global"},
      {"child f(u32 x[2]) {}", "a child takes pointers, and values"},
      {"child f(U x) {}", "a child takes pointers, and values"},
      {"child f() noinline {}", "a child has no result or inlining"},
      {"device u32* g\nchild f() {}", "cannot hold a pointer"},
      {"child f() { @launch(1:u32, 1:u32) f() }", "cannot launch itself"},
      {"child f() {}\nfunction g() { f() }", "can only be launched"},
      {"function f() { @launch(1:u32, 1:u32) same(1:u32) }", "is not a child"},
      {"function f() { @printf(&s[0]) }", "printf takes scalars"},
      {"function f() { u8 x[65537] }", "local variables exceed"},
      {"function f(S x) template {}", "first parameter is a scalar"},
      {"function f() -> u32 {}", "must end with a return"},
      {"function f() -> u32 { return }", "needs a value"},
      {"function f() -> u32 { return a }", "only the kernel sees 'a'"},
      {"function f() forceinline { f() }", "cannot be forceinline"},
      {"function f() -> u32 {\ns[0] = c\nreturn f() }", "'f' is not pure"},
  };
  for (const auto& [part, cause] : cases) expect_refused(std::string(kDeclarations), part, "\nkernel {}", cause);
}

TEST(Validate, RefusesBadStatements) {
  const std::string loop = "for (i = 0; i < 2; i += 1) ";
  const Cases cases = {
      {"v = add.u32(v)", "takes 2 operands, not 1"},
      {"v = add.u32(v, 1)", "operand 2 of add.u32 must be u32, not i32"},
      {"v = s", "an array is not a value"},
      {"v = s[4]", "index 4 is outside 0 to 3"},
      {"v = s[true]", "an index is an integer"},
      {"@byte(v, 4) = 0:u8", "outside 0 to 3"},
      {"@byte(r.bits, 0) = 0:u8", "a bit-field has no bytes"},
      {"r = true ? r : r", "between scalars or pointers"},
      {"c = v", "read-only"},
      {"a = v", "read-only"},
      {"in[0] = v", "read-only"},
      {"q[0] = v", "read-only"},
      {"p = q", "expected u32*, found const u32*"},
      {"p = &c", "must be const"},
      {"p = &vs", "has no address"},
      {"p = &r.bits", "has no address"},
      {"p = &u.word", "has no address"},
      {"if (@is_shared(v)) {}", "takes a pointer"},
      {"if (v) {}", "expected bool"},
      {"v = set(v)", "returns nothing"},
      {"set(1:u32)", "expected a variable"},
      {"set(c)", "cannot bind a read-only place"},
      {"set(vs)", "cannot bind a volatile"},
      {"three(s)", "expected u32[3], found u32[4]"},
      {"v = same(writes(v))", "'writes' is not pure"},
      {"s[v] = writes(v)", "'writes' is not pure"},
      {"v = same((true ? same : writes)(v))", "'writes' is not pure"},
      {"(true ? same : set)(v)", "differ in signature"},
      {"(true ? same : generic)(v)", "a template cannot"},
      {"for (v = 0; v < 2; v += 1) {}", "an i32 local"},
      {"for (i = 0; i < 2; i += 0) {}", "cannot step by 0"},
      {loop + "{\ni = 0 }", "counter of an enclosing loop"},
      {loop + "{\n@byte(i, 0) = 0:u8 }", "counter of an enclosing loop"},
      {loop + "{\n" + loop + "{} }", "counter of an enclosing loop"},
      {"count(i)\n" + loop + "{}", "bound to a mutable reference"},
      {"v = cvt.u32.i32((&i)[0])\n" + loop + "{}", "is addressed"},
      {loop + "skip (true) {} then {}", "only a goto loop"},
      {"goto (i = 0; i < 2; i += 1) unroll {}", "cannot be unrolled"},
      {"switch (v) { case 1: case 1: }", "a case twice"},
      {"switch (v) { default: default: }", "a default twice"},
      {"l: {}\nbreak l", "no enclosing label"},
      {"l: {\nl: {} }", "hides another"},
      {"l: { continue l }", "only a loop"},
      {"l: { lambda { break l } }", "cannot leave a lambda"},
      {"lambda { return }", "holds no return"},
      {"return v", "cannot have a value"},
      {"@atomic_add(v, v)", "shared or global memory"},
      {"@atomic_add(vs, v)", "cannot act on a volatile"},
      {"s[v] = @atomic_add(s[0], v)", "constant indices"},
  };
  const std::string before = std::string(kDeclarations) + std::string(kLocals);
  for (const auto& [part, cause] : cases) expect_refused(before, part, "\n}", cause);
}

TEST(Validate, KnowsWhichFunctionsArePure) {
  const Program program = parse(std::string(kDeclarations) + R"(
function calls_writer() { writes(c) }
function waits() { @syncthreads() }
function through_pointer(u32* p) { p[0] = c }
function through_reference(u32& r) { r = c }
function recurses(u32 x) -> u32 {
  x = s[0]
  return same(recurses(x))
}
kernel {})",
                                "a");
  EXPECT_THAT(pure_functions(program),
              ElementsAre(true, true, false, true, true, true, false, false, false, false, true));
  EXPECT_TRUE(is_pure(program, program.functions.back()));
}

void damage(Expr& expr, const Expr& donor, Rng& rng) {
  switch (rng.below(6)) {
    case 0: expr.kind = donor.kind; break;
    case 1: expr.type = donor.type; break;
    case 2: expr.name = donor.name; break;
    case 3: expr.operands = donor.operands; break;
    case 4: expr.op = donor.op; break;
    default: expr = donor;
  }
}

// A reducer's candidates are broken in ways that no text can express.
TEST(Validate, AcceptsOnlyDamagedProgramsThatRoundTrip) {
  int accepted = 0;
  for (const std::string& text : sample_texts()) {
    const Program original = parse(text, "sample");
    for (uint64_t seed = 0; seed < 3000; ++seed) {
      Rng rng(seed);
      Program program = original;
      std::vector<Expr*> sites;
      for_each_function(program, [&](Function& function) {
        for_each_expr(program, function.body, [&](Expr& expr, Use) { sites.push_back(&expr); });
      });
      const Expr donor = *rng.pick(sites);
      damage(*rng.pick(sites), donor, rng);
      if (program == original || validate(program)) continue;
      ++accepted;
      ASSERT_EQ(parse(print(program), "printed"), program) << "seed " << seed;
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace warpdiff
