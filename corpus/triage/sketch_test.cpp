#include "corpus/triage/sketch.h"

#include <gmock/gmock.h>

#include "generator/emit/emit.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;

Program storing(const std::string& value) {
  return parse(R"(warpdiff 1
launch threads(1)
buffer const u32 in[2]
buffer const i32 a[2]
buffer const i8 b[2]
buffer const i64 c[2]
buffer u32 out[1]
kernel {
out[0] = )" + value +
                   "\n}",
               "test");
}

std::vector<std::string> sketches_of_value(const std::string& value) {
  return sketches_of(std::get<Assign>(storing(value).kernel.body[0].node).value);
}

std::string emitted_value(const std::string& value) {
  const std::string code = emit(storing(value));
  const size_t start = code.find("out[0] = ") + std::string_view("out[0] = ").size();
  return code.substr(start, code.find(';', start) - start);
}

TEST(Sketch, HasLettersAndNoGuardsAndGetsCoarser) {
  EXPECT_THAT(sketches_of_value("cvt.u32.i32(min.i32(min.i32(neg.i32(a[0]), a[1]), a[0]))"),
              ElementsAre("min(min(-a, b), a)", "min(min(a, b), c)", "min(a, b)"));
}

TEST(Sketch, NamesInlinePtxByItsOpcode) {
  EXPECT_THAT(sketches_of_value("ptx_bfe.u32(in[0], 32:u32, 1:u32)"), ElementsAre("bfe.u32(a, 32, 1)"));
}

TEST(Sketch, ShowsAnIndexThatIsComputed) {
  EXPECT_THAT(sketches_of_value("in[sub.i32(a[0], 7)]"), ElementsAre("a[b - 7]", "a[b]"));
}

TEST(Sketch, OfAMereValueIsNone) {
  EXPECT_THAT(sketches_of_value("cvt.u32.i32(a[0])"), ElementsAre());
  EXPECT_THAT(sketches_of_value("7:u32"), ElementsAre());
}

TEST(EmittedCasts, AreLeftOutWhereCppMakesThem) {
  EXPECT_EQ(emitted_value("cvt.u32.i32(add.i32(cvt.i32.u32(in[0]), a[0]))"), "in[0] + a[0]");
  EXPECT_EQ(emitted_value("shr.u32(add.u32(cvt.u32.i8(b[0]), in[0]), 9:u32)"), "(b[0] + in[0]) >> 9");
  EXPECT_EQ(emitted_value("cvt.u32.i8(cvt.i8.i64(add.i64(c[0], c[1])))"),
            "(signed char)((unsigned long long)c[0] + c[1])");
  EXPECT_EQ(emitted_value("select.u32(cvt.bool.i32(a[0]), in[0], in[1])"), "a[0] ? in[0] : in[1]");
}

TEST(EmittedCasts, StayWhereTheyChangeTheValueOrKeepItDefined) {
  EXPECT_EQ(emitted_value("mul.u32(cvt.u32.i32(a[0]), cvt.u32.i32(a[1]))"), "(unsigned)a[0] * a[1]");
  EXPECT_EQ(emitted_value("div.u32(in[0], or.u32(cvt.u32.i64(c[0]), 1:u32))"), "in[0] / ((unsigned)c[0] | 1)");
  EXPECT_EQ(emitted_value("cvt.u32.i32(shr.i32(cvt.i32.u32(in[0]), 1:u32))"), "(int)in[0] >> 1");
  EXPECT_EQ(emitted_value("cvt.u32.bool(lt.u32(in[0], cvt.u32.i32(a[0])))"), "in[0] < (unsigned)a[0]");
  EXPECT_EQ(emitted_value("cvt.u32.u8(cvt.u8.i8(b[0]))"), "(unsigned char)b[0]");
}

}  // namespace
}  // namespace warpdiff
