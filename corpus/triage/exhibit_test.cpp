#include "corpus/triage/exhibit.h"

#include <gmock/gmock.h>

#include "corpus/record/ordinary.h"
#include "generator/emit/emit.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Its compiler is wrong where `is_wrong` says so of the first input, unless a value is hidden or `can_be_cured` is off.
Exhibit exhibit_with(const std::function<bool(Word)>& is_wrong, bool can_be_cured = true) {
  const Program witness = parse(R"(warpdiff 1
launch threads(1)
buffer const f32 x[1] = {0x7fffffff}
buffer const i32 a[1] = {-2147483648}
buffer const u8 unused[1] = {1}
buffer u32 out[2]
kernel {
  out[0] = bits.f32(neg.f32(x[0]))
  out[1] = cvt.u32.i32(abs.i32(a[0]))
})",
                                "test");
  TriageBackend backend = {.should_stop = [] { return false; }};
  backend.test = [&](std::span<const Specimen> specimens, const Failure&, int) {
    std::vector<Outcome> outcomes;
    for (const Specimen& specimen : specimens) {
      const bool is_cured = can_be_cured && print(specimen.program).find("opaque") != std::string::npos;
      const bool fails = !is_cured && is_wrong(specimen.program.globals[0].fill.values[0]);
      outcomes.push_back({fails ? Verdict::kMismatch : Verdict::kAgree});
    }
    return outcomes;
  };
  const PatternSet none;
  Trial trial(backend, {{Verdict::kMismatch}, "O3"}, {}, none);
  return exhibit_of(witness, Pattern{{.labels = {"neg.f32"}, .operands = {{.is_cut = true}}}}, trial);
}

TEST(Exhibit, HasOrdinaryInputsAndNothingNeedless) {
  const Exhibit exhibit = exhibit_with([](Word bits) { return bits != 0; });
  EXPECT_TRUE(has_ordinary_values(exhibit.failing)) << print(exhibit.failing);
  EXPECT_THAT(emit(exhibit.failing),
              AllOf(HasSubstr("out[0] = __float_as_int(-x[0]);"), HasSubstr("out[1] = abs(a[0]);"),
                    Not(HasSubstr("unused")), Not(HasSubstr("__device__"))));
  ASSERT_TRUE(exhibit.cured);
  EXPECT_EQ(exhibit.cured.value().globals, exhibit.failing.globals);
}

TEST(Exhibit, KeepsTheExtremeValueThatTheBugNeedsAndItsGuard) {
  const Exhibit exhibit = exhibit_with([](Word bits) { return bits == 0x7fffffff; });
  EXPECT_FALSE(has_ordinary_values(exhibit.failing));
  EXPECT_THAT(emit(exhibit.failing), AllOf(HasSubstr("float_bits(-x[0])"), HasSubstr("= abs(a[0]);")));
}

TEST(Exhibit, HasNoWorkaroundThatWasNotSeenToWork) {
  EXPECT_FALSE(exhibit_with([](Word) { return true; }, false).cured);
}

}  // namespace
}  // namespace warpdiff
