#include "corpus/triage/symptom.h"

#include <gtest/gtest.h>

#include "generator/embedded.h"
#include "generator/interp/interpret.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

constexpr std::string_view kLost = "as if writes to shared memory were lost";

// Of a compiler that builds the text with `from` replaced by `to`.
std::string symptom_after(std::string_view source, std::string_view from, std::string_view to) {
  std::string text(source);
  text.replace(text.find(from), from.size(), to);
  return symptom_of(parse(source, "right"), interpret(parse(text, "wrong")).outputs);
}

std::string with_kernel(std::string_view body) {
  return "warpdiff 1\nlaunch blocks(1) threads(32)\nrow const u32 in[1] = seed 1\nrow u32 out[1]\nrow u64 wide[1]\n"
         "shared u32 s[32]\nkernel {\n" +
         std::string(body) + "\n}\n";
}

TEST(Symptom, OnlyAFloatHasASignedZero) {
  EXPECT_EQ(symptom_after(with_kernel("out[0] = bits.f32(0:f32)"), "0:f32", "-0:f32"), "the sign of a zero is wrong");
  EXPECT_EQ(symptom_after(with_kernel("wide[0] = bits.f64(-0:f64)"), "-0:f64", "0:f64"), "the sign of a zero is wrong");
  EXPECT_EQ(symptom_after(with_kernel("out[0] = 0:u32"), "0:u32", "0x80000000:u32"), "");
}

TEST(Symptom, AllWrongValuesMustShareIt) {
  const std::string both = with_kernel("out[0] = bits.f32(-0:f32)\nwide[0] = 7:u64");
  EXPECT_EQ(symptom_after(both, "-0:f32", "1:f32"), "1 in place of -0");
  EXPECT_EQ(symptom_after(both, "-0:f32)\nwide[0] = 7", "1:f32)\nwide[0] = 8"), "");
  EXPECT_EQ(symptom_after(both, "", ""), "");
}

TEST(Symptom, ALostWriteLeavesTheOlderValueOrZero) {
  const std::string_view seed = embedded_text("seeds/dead-return-barrier/program.wd");
  EXPECT_EQ(symptom_after(seed, "if (ne.u32(and.u32(@thread_x, 3:u32), 0:u32))", "if (eq.u32(@thread_x, 1:u32))"),
            kLost);
  const std::string once = with_kernel("s[@thread] = in[0]\n@syncthreads()\nout[0] = s[xor.u32(@thread, 1:u32)]");
  EXPECT_EQ(symptom_after(once, "= in[0]", "= eq.u32(@thread, 0:u32) ? in[0] : 0:u32"), kLost);
}

TEST(Symptom, AWrongValueThatPassesThroughSharedMemoryIsNoLostWrite) {
  EXPECT_EQ(symptom_after(embedded_text("seeds/dead-return-barrier/program.wd"), "0x5a00:u32", "0x5b00:u32"), "");
}

}  // namespace
}  // namespace warpdiff
