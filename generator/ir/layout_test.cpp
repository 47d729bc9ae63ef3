#include "generator/ir/layout.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

const Program& example() {
  static const Program program = parse(R"(warpdiff 1
launch blocks(1) threads(1)
struct Empty {
}
struct Padded {
  u8 a
  u64 b
  Empty c
  i16 d[2]
}
struct Aligned align(32) {
  bool a
  Padded* b
}
union Either {
  u8 a
  u32 b
}
vector short2 {
  i16 x
  i16 y
}
vector uint3 {
  u32 x
  u32 y
  u32 z
}
vector double4 {
  f64 x
  f64 y
  f64 z
  f64 w
}
constant u8 narrow[3]
host_constant u64 wide[2]
shared u32 elsewhere[100]
kernel {
}
)",
                                       "example");
  return program;
}

std::pair<size_t, size_t> size_and_alignment(const Type& type) {
  return {size_of(example(), type), alignment_of(example(), type)};
}

TEST(Layout, PadsRecordsAsCDoes) {
  EXPECT_THAT(size_and_alignment({.record = "Empty"}), Pair(1, 1));
  EXPECT_THAT(size_and_alignment({.record = "Padded"}), Pair(24, 8));
  EXPECT_THAT(size_and_alignment({.record = "Aligned"}), Pair(32, 32));
  EXPECT_THAT(size_and_alignment({.record = "Either"}), Pair(4, 4));
  EXPECT_THAT(size_and_alignment({.record = "Padded", .extents = {2, 3}}), Pair(144, 8));
  EXPECT_THAT(size_and_alignment({.record = "Aligned", .pointer = Pointer::kConst}), Pair(8, 8));
}

TEST(Layout, AlignsVectorsAsCudaDoes) {
  EXPECT_THAT(size_and_alignment({.record = "short2"}), Pair(4, 4));
  EXPECT_THAT(size_and_alignment({.record = "uint3"}), Pair(12, 4));
  EXPECT_THAT(size_and_alignment({.record = "double4"}), Pair(32, 16));
}

TEST(Layout, ListsLeavesInOrder) {
  using enum Scalar;
  EXPECT_THAT(leaves_of(example(), {.record = "Padded"}),
              ElementsAre(FieldsAre(kU8, 0), FieldsAre(kU64, 8), FieldsAre(kI16, 18), FieldsAre(kI16, 20)));
  EXPECT_THAT(leaves_of(example(), {.record = "Aligned", .extents = {2}}),
              ElementsAre(FieldsAre(kBool, 0), FieldsAre(kU64, 8), FieldsAre(kBool, 32), FieldsAre(kU64, 40)));
}

TEST(Layout, ChargesConstantsWithTheirWorstPadding) { EXPECT_EQ(constant_bytes(example()), 3 + 7 + 16); }

}  // namespace
}  // namespace warpdiff
