#include "generator/launch/contents.h"

#include <gmock/gmock.h>

#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

std::vector<Word> seeded_rows(Scalar type, uint32_t rows, uint32_t length, uint64_t seed = 1) {
  const Variable row = {
      .name = "in", .type = {.scalar = type, .extents = {length}}, .storage = Storage::kRow, .fill = {.seed = seed}};
  return initial_values({.shape = {.blocks = rows}}, row);
}

TEST(Contents, ASeededValueDependsOnNoSize) {
  const std::vector<Word> small = seeded_rows(Scalar::kU32, 70, 3);
  const std::vector<Word> large = seeded_rows(Scalar::kU32, 200, 11);
  for (size_t row = 0; row < 70; ++row) {
    for (size_t slot = 0; slot < 3; ++slot) ASSERT_EQ(small[row * 3 + slot], large[row * 11 + slot]);
  }
  EXPECT_NE(small, seeded_rows(Scalar::kU32, 70, 3, 2));
}

TEST(Contents, ASixteenthOfARowIsNearTheValuesThatItNames) {
  Variable row = {
      .name = "in", .type = {.scalar = Scalar::kU32, .extents = {1}}, .storage = Storage::kRow, .fill = {.seed = 1}};
  row.fill.near = {123456789};
  const std::vector<Word> values = initial_values({.shape = {.blocks = 1600}}, row);
  const std::vector<Word> plain = seeded_rows(Scalar::kU32, 1600, 1);
  std::map<Word, int> changed;
  for (size_t index = 0; index < values.size(); ++index) {
    if (values[index] != plain[index]) ++changed[values[index]];
  }
  EXPECT_THAT(changed, ElementsAre(testing::Key(123456788), testing::Key(123456789), testing::Key(123456790)));
  EXPECT_EQ(changed[123456788] + changed[123456789] + changed[123456790], 100);
  EXPECT_TRUE(std::ranges::equal(initial_values({.shape = {.blocks = 70}}, row), std::span(values).first(70)));
}

TEST(Contents, SeededValuesFitTheirType) {
  for (const ScalarInfo& type : kScalars) {
    for (const Word value : seeded_rows(type.scalar, 256, 4)) ASSERT_EQ(truncate(value, type.scalar), value);
  }
}

TEST(Contents, SomeValuesOfARowAreRelated) {
  const std::vector<Word> values = seeded_rows(Scalar::kU64, 4096, 2);
  int equal = 0;
  int adjacent = 0;
  int negated = 0;
  for (size_t first = 0; first < values.size(); first += 2) {
    const Word difference = values[first] - values[first + 1];
    equal += static_cast<int>(difference == 0);
    adjacent += static_cast<int>(difference == 1 || difference == ~Word{0});
    negated += static_cast<int>(values[first] + values[first + 1] == 0);
  }
  for (const int count : {equal, adjacent, negated}) {
    EXPECT_GT(count, 50);
    EXPECT_LT(count, 500);
  }
}

TEST(Contents, SomeWarpsShareAValue) {
  const std::vector<Word> values = seeded_rows(Scalar::kU32, 256 * 32, 1);
  int uniform = 0;
  for (auto warp = values.begin(); warp != values.end(); warp += 32) {
    uniform += static_cast<int>(std::count(warp, warp + 32, *warp) == 32);
  }
  EXPECT_GT(uniform, 4);
  EXPECT_LT(uniform, 40);
}

TEST(Contents, ALaunchHoldsEachParameterAndHostConstant) {
  const Program program = parse(R"(warpdiff 1
launch blocks(2) threads(1)
struct Padded {
  i8 a
  u16 b
}
argument Padded pair = {-1, 0x1234}
row const u16 in[1] = {1, 2}
row u32 out[3]
buffer u8 sums[2] = {7, 8}
constant u8 in_source[1] = {1}
host_constant u16 table[2] = {3, 4}
dynamic_shared u64 pool[5]
kernel {
}
)",
                                "example");
  const ModuleSlot slot = {.position = 1, .count = 2};
  const Launch launch = launch_of(program, slot);
  using enum Argument::Kind;
  EXPECT_EQ(launch.kernel, symbol_name("k", slot));
  EXPECT_THAT(launch.grid, ElementsAre(2, 1, 1));
  EXPECT_EQ(launch.dynamic_shared_bytes, 40);
  EXPECT_THAT(launch.arguments,
              ElementsAre(FieldsAre(kValue, 4, Bytes{0xff, 0, 0x34, 0x12}, false),
                          FieldsAre(kInput, 4, Bytes{1, 0, 2, 0}, false), FieldsAre(kOutput, 24, IsEmpty(), false),
                          FieldsAre(kOutput, 2, Bytes{7, 8}, false)));
  EXPECT_THAT(launch.symbols, ElementsAre(FieldsAre(symbol_name("table", slot), Bytes{3, 0, 4, 0})));
}

}  // namespace
}  // namespace warpdiff
