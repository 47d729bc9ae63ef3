#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "generator/embedded.h"
#include "generator/gen/generate.h"
#include "generator/gen/profiles.h"
#include "generator/gen/recipes/testing/ingredients.h"
#include "generator/gen/recipes/testing/steps.h"
#include "generator/gen/swarm.h"
#include "generator/input_error.h"
#include "generator/interp/interpret.h"
#include "generator/ir/validate.h"
#include "generator/seeds/seed_classes.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint64_t kPrograms = 100;
constexpr const char* kChild = "child-launch-register-cap";

class Recipe : public testing::TestWithParam<std::string_view> {
 protected:
  const std::string_view name_ = GetParam();
  const GenerationOptions options_ = generation_options(name_);
};

// The kinds of statement and the operations in order, without names or constants.
std::string skeleton_of(const Program& program) {
  std::string skeleton;
  for (const Step& step : steps_of(program)) {
    skeleton += std::to_string(step.stmt.node.index());
    for (const Expr* applied : step.all([](const Expr& expr) { return expr.op != nullptr; }))
      skeleton += applied->op->name;
  }
  return skeleton;
}

TEST_P(Recipe, NineProgramsInTenHoldEveryIngredient) {
  std::map<std::string_view, uint64_t> by_missing;
  for (uint64_t seed = 0; seed < kPrograms; ++seed)
    ++by_missing[missing_ingredient(name_, generate(seed, options_).program)];
  EXPECT_GE(by_missing[""] * 10, kPrograms * 9) << testing::PrintToString(by_missing);
  RecordProperty("complete", static_cast<int>(by_missing[""]));
}

TEST_P(Recipe, ProgramsDifferInMoreThanTheirConstants) {
  std::set<std::string> skeletons;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) skeletons.insert(skeleton_of(generate(seed, options_).program));
  EXPECT_EQ(skeletons.size(), kPrograms);
}

TEST_P(Recipe, TheWholeGridIsDefined) {
  for (uint64_t seed = 0; seed < 4; ++seed) EXPECT_EQ(interpret(generate(seed, options_).program).problem, "") << seed;
}

TEST_P(Recipe, ARequiredFeatureJoinsIt) {
  Target richest = kDefaultTarget;
  richest.is_specific = true;
  for (const FeatureInfo& feature : kFeatures) {
    // These cannot go with children.
    if ((feature.feature == Feature::kDistributedShared || feature.feature == Feature::kSeparateFiles) &&
        options_.profile->percent_of(Feature::kChildLaunches) > 0)
      continue;
    Generated generated =
        generate(index_of(feature.feature), generation_options(name_, "+" + std::string(feature.name), richest));
    ASSERT_TRUE(generated.features.has(feature.feature)) << feature.name;
    ASSERT_FALSE(validate(generated.program)) << feature.name;
    generated.program.shape.blocks = std::max(2U, generated.program.shape.cluster);
    ASSERT_EQ(interpret(generated.program).problem, "") << feature.name;
  }
}

TEST_P(Recipe, AFeatureThatIsOffStaysOutOrIsNamedAsNeeded) {
  for (const FeatureInfo& feature : std::span(kFeatures).subspan(1)) {
    const std::string off = "-" + std::string(feature.name);
    if (options_.profile->lacks(generation_options({}, off).allowed)) {
      EXPECT_THAT([&] { generation_options(name_, off); }, ThrowsMessage<InputError>(HasSubstr("is switched off")));
      continue;
    }
    const GenerationOptions options = generation_options(name_, off);
    for (uint64_t seed = 0; seed < 8; ++seed)
      ASSERT_TRUE(options.allowed.has_all(generate(seed, options).features)) << off << seed;
  }
}

TEST_P(Recipe, OnlyItsOwnSeedAndNoOrdinaryProgramHoldsEveryIngredient) {
  for (const SeedClass& row : seed_classes()) {
    EXPECT_EQ(missing_ingredient(name_, row.program).empty(), row.name == name_)
        << row.name << ": " << missing_ingredient(name_, row.program);
  }
  const GenerationOptions ordinary = generation_options("together");
  for (uint64_t seed = 0; seed < 30; ++seed) EXPECT_NE(missing_ingredient(name_, generate(seed, ordinary).program), "");
}

std::vector<std::string_view> class_names() {
  std::vector<std::string_view> names;
  for (const SeedClass& row : seed_classes()) names.push_back(row.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(SeedClasses, Recipe, testing::ValuesIn(class_names()));

TEST(Recipes, TheDefaultMixHoldsEachClassButFewOfThem) {
  constexpr uint64_t kDraws = 5000;
  const GenerationOptions options = generation_options();
  std::map<std::string_view, uint64_t> counts;
  uint64_t total = 0;
  for (uint64_t seed = 0; seed < kDraws; ++seed) {
    Rng rng(seed);
    const Profile& profile = *draw_swarm(options, rng).profile;
    ++counts[profile.name];
    total += profile.recipe != nullptr ? 1 : 0;
  }
  // Programs with children come in runs of seeds instead.
  for (uint64_t seed = 0; seed < kDraws && counts[kChild] == 0; seed += 8) {
    if (missing_ingredient(kChild, generate(seed, options).program).empty()) ++counts[kChild];
  }
  for (const SeedClass& row : seed_classes()) EXPECT_GT(counts[row.name], 0) << row.name;
  EXPECT_LT(total * 100, kDraws * 8);
}

TEST(Recipes, TheDefaultMixLeavesOutAClassThatNeedsAFeatureThatIsOff) {
  const GenerationOptions options = generation_options({}, "-branches");
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Rng rng(seed);
    ASSERT_EQ(draw_swarm(options, rng).profile->recipe, nullptr) << seed;
  }
}

// An edit to a seed's text that takes one ingredient out.
struct Omission {
  const char* seed_class;
  std::string_view from;
  std::string_view to;
  const char* missing;
};

TEST(Ingredients, EachOmissionIsNoticed) {
  const char* pointer = "shared-pointer-return";
  const char* negate = "inlined-float-negate";
  const char* table = "constant-table-unroll";
  const char* dead = "dead-return-barrier";
  for (const auto& [seed_class, from, to, missing] : std::initializer_list<Omission>{
           {pointer, "device Trace traces", "shared Trace traces", "points a shared pointer at a global struct"},
           {pointer, "claimed[0] = source[0]", "", "copies the struct"},
           {pointer, "i += 32", "i += 1", "strided copy"},
           {pointer, "return claimed", "return &traces[@block]", "is returned"},
           {pointer, "current = mine", "", "caller stores it"},
           {pointer, "add_rn.f32", "add.f32", "__fadd_rn"},
           {pointer, "@atomic_min", "@atomic_max", "atomicMin"},
           {pointer, "gt.f32(scaled, 1:f32)", "gt.i32(j, 1)", "float conditions"},
           {negate, "const f32 p[2]", "const f32& p[2]", "array parameter"},
           {negate, "-> f32 {", "-> f32 noinline {", "inlined function"},
           {negate, "neg.f32(side)", "side", "negation"},
           {negate, "lt.f32(norm", "gt.f32(norm", "is -0"},
           {kChild, "buffer u32 launches[12]", "device u32 launches[12]", "eleven parameters"},
           {kChild, "max_registers(32)", "max_registers(64)", "32 registers"},
           {kChild, "(cvt.i32.u32(mul.u32(@blocks, @block_size)))", "8", "grid-stride"},
           {kChild, "pairs = mul.u32", "count = mul.u32", "unused product"},
           {kChild, "div.u32(add.u32(count, sub.u32(width, 1:u32)), width)", "3:u32", "computed grid"},
           {kChild, "is_before(box.low.x, point.x, margin)", "true", "four times"},
           {kChild, "1:u32)\n      return", "1:u32)", "returns from its loop"},
           {kChild, "@printf(count, point.x)", "", "prints"},
           {table, "times_a(@byte(turned[@thread], 0))", "1:u8", "sixteen calls"},
           {table, "host_constant u8 logs", "constant u8 logs", "host-filled"},
           {table, "-> u8 {", "-> u8 noinline {", "four inlined"},
           {table, "return 0:u8", "", "four inlined"},
           {table, "turned[@thread] = ", "state[@thread] = ", "take turns"},
           {table, "round < 9", "round < 8", "144 calls"},
           {table, " unroll {", " {", "unrolled"},
           {dead, "spare = and.u32(in[0], 7:u32)", "", "shared scalars"},
           {dead, "gt.u32(@block_size, workers)", "gt.u32(64:u32, workers)", "three-way"},
           {dead, "    return ", "", "returns"},
           {dead, "wanted = {48}", "wanted = {99}", "never taken"},
           {dead, "lt.u32(@thread_x, workers)", "lt.u32(spare, workers)", "first arm diverges"},
           {dead, "out[0] = slots[@thread_x]\n  out[1] = slots[sub.u32(63:u32, @thread_x)]", "", "read back"},
       }) {
    std::string text(embedded_text("seeds/" + std::string(seed_class) + "/program.wd"));
    text.replace(text.find(from), from.size(), to);
    EXPECT_THAT(missing_ingredient(seed_class, parse(text, seed_class)), HasSubstr(missing)) << from;
  }
}

}  // namespace
}  // namespace warpdiff
