#include "generator/ir/liveness.h"

#include <gtest/gtest.h>

#include <regex>

#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

size_t count_dead(const std::string& body, const std::string& functions = "") {
  const std::string text = "warpdiff 1\nlaunch blocks(1) threads(32)\nrow u32 out[2]\nshared u32 s[32]\n" + functions +
                           "\nkernel {\nu32 a\nu32 b\nu32 x[2]\nu32* p\ni32 i\n" + body + "\n}\n";
  // The cases are written on one line.
  const std::string lines = std::regex_replace(std::regex_replace(text, std::regex(R"(; (?!i )|(\{) )"), "$1\n"),
                                               std::regex(R"( \})"), "\n}");
  const Program program = parse(lines, "test");
  return count_statements(program) - count_live_statements(program);
}

TEST(Liveness, OverwrittenAndUnreadValuesAreDead) {
  EXPECT_EQ(count_dead("a = @thread; out[0] = a"), 0U);
  EXPECT_EQ(count_dead("a = @lane; a = @thread; out[0] = a"), 1U);
  EXPECT_EQ(count_dead("a = @lane; b = a; out[0] = @thread"), 2U);
  EXPECT_EQ(count_dead("out[0] = @lane; out[1] = @lane; out[0] = @thread"), 1U);
}

TEST(Liveness, ElementsAreToldApart) {
  EXPECT_EQ(count_dead("x[0] = @lane; x[1] = @thread; out[0] = x[1]"), 1U);
  EXPECT_EQ(count_dead("x[0] = @lane; x[1] = @thread; out[0] = x[and.u32(@lane, 1:u32)]"), 0U);
}

TEST(Liveness, ABranchIsLiveOnlyThroughItsArms) {
  EXPECT_EQ(count_dead("a = @lane; b = @lane; if (eq.u32(b, 1:u32)) { a = @thread }; out[0] = a"), 0U);
  EXPECT_EQ(count_dead("b = @lane; if (eq.u32(b, 1:u32)) { a = @thread }; out[0] = @lane"), 3U);
  EXPECT_EQ(count_dead("if (eq.u32(@lane, 1:u32)) { return }; out[0] = @lane"), 0U);
  EXPECT_EQ(count_dead("out[0] = @lane; if (eq.u32(@lane, 1:u32)) { return }"), 2U);
}

TEST(Liveness, ValuesGoRoundLoops) {
  const std::string loop = "a = @lane; b = @thread; L: for (i = 0; i < 3; i += 1) { a = b; b = @block }; ";
  EXPECT_EQ(count_dead(loop + "out[0] = a"), 0U);
  EXPECT_EQ(count_dead(loop + "out[0] = b"), 2U);
}

TEST(Liveness, PointersLeadToTheirTargets) {
  const std::string store = "a = @lane; b = @lane; p = &a; p[0] = @thread; ";
  EXPECT_EQ(count_dead(store + "out[0] = a"), 1U);
  EXPECT_EQ(count_dead(store + "out[0] = b"), 3U);
}

TEST(Liveness, CallsAreFollowed) {
  const std::string first = "function f(u32 m, u32 n) -> u32 { n = m; return m }";
  EXPECT_EQ(count_dead("a = @lane; b = @thread; out[0] = f(a, b)", first), 2U);
  const std::string set = "function f(u32& m) { m = @thread }";
  EXPECT_EQ(count_dead("f(a); out[0] = a", set), 0U);
  EXPECT_EQ(count_dead("f(a); out[0] = @lane", set), 2U);
}

TEST(Liveness, ABarrierNeedsALaterReader) {
  EXPECT_EQ(count_dead("s[@thread] = @lane; @syncthreads(); out[0] = s[0]"), 0U);
  EXPECT_EQ(count_dead("s[@thread] = @lane; @syncthreads(); out[0] = @lane"), 2U);
}

}  // namespace
}  // namespace warpdiff
