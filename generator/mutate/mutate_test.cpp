#include "generator/mutate/mutate.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "generator/ir/liveness.h"
#include "generator/ir/usage.h"
#include "generator/mutate/testing/lineage.h"
#include "generator/mutate/tree.h"
#include "generator/text/testing/samples.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::Lt;

constexpr std::string_view kReduced = R"(warpdiff 1
launch blocks(1) threads(1)
buffer const u32 in[2] = {0xc7eec197, 3}
buffer u32 out[1]
kernel {
  out[0] = vmaxs2.u32(shl.u32(in[0], in[1]), 77:u32)
})";

int count_rows(const Program& program, std::string_view name) {
  int count = 0;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body,
                  [&](const Expr& expr, Use) { count += expr.op != nullptr && expr.op->name == name; });
  });
  return count;
}

TEST(Mutate, KeepsLongLineagesDefinedLiveAndOfTheUsualSize) {
  constexpr int kFamilies = 12;
  const GenerationOptions options = generation_options();
  const Lineage lineage(random_programs(kFamilies, options), 20, options);
  EXPECT_GT(lineage.defined.size(), 0.95 * kFamilies * 20) << lineage.problems;
  std::set<const Op*> rows;
  for (const Mutant& mutant : lineage.defined) {
    ASSERT_EQ(parse(print(mutant.program), "mutant"), mutant.program);
    for_each_expr(mutant.program, mutant.program.kernel.body, [&](const Expr& expr, Use) { rows.insert(expr.op); });
  }
  EXPECT_GT(rows.size(), 0.75 * all_ops().size());
  double statements = 0;
  double live = 0;
  double operations = 0;
  constexpr int kLatest = 4 * kFamilies;
  for (const Mutant& mutant : std::span(lineage.defined).last(kLatest)) {
    statements += count_statements(mutant.program);
    live += count_live_statements(mutant.program);
    operations += mutation::count_operations(mutant.program);
  }
  EXPECT_THAT(statements / kLatest, AllOf(Gt(18), Lt(28)));
  EXPECT_THAT(operations / kLatest, AllOf(Gt(35), Lt(70)));
  EXPECT_GT(live / statements, 0.8);
}

TEST(Mutate, IsRepeatableAndChangesManyPlaces) {
  const GenerationOptions options = generation_options();
  size_t edits = 0;
  for (const Program& parent : random_programs(20, options)) {
    Rng rng(7);
    Rng same(7);
    const Mutant mutant = mutate(parent, options, rng).value();
    EXPECT_EQ(mutate(parent, options, same).value().program, mutant.program);
    EXPECT_NE(mutant.program, parent);
    edits += mutant.mutators.size();
  }
  EXPECT_GT(edits, 20 * 10);
}

TEST(Mutate, KeepsToTheOptions) {
  const GenerationOptions options = generation_options("", "+atomics,+packed,-float,-narrow,-loops,-ptx", {75, 1200});
  std::vector<Program> parents = random_programs(8, options);
  parents.push_back(parse(kReduced, "reduced"));
  const Lineage lineage(parents, 5, options);
  EXPECT_GT(lineage.defined.size(), 38) << lineage.missing << " missing\n" << lineage.problems;
  for (const Mutant& mutant : lineage.defined) {
    const FeatureSet features = features_of(mutant.program);
    EXPECT_TRUE(features.has_all(options.required) && options.allowed.has_all(features)) << print(mutant.program);
    EXPECT_TRUE(options.target.meets(needs_of(mutant.program))) << print(mutant.program);
  }
  Rng rng(1);
  EXPECT_FALSE(mutate(parents.back(), generation_options("", "-packed"), rng));
}

TEST(Mutate, GrowsAReducedFindingIntoGuardedVariantsOnAFullLaunch) {
  const Program reduced = parse(kReduced, "reduced");
  Rng rng(1);
  int kept_rows = 0;
  for (int round = 0; round < 10; ++round) {
    const Program mutant = mutate(reduced, generation_options(), rng).value().program;
    EXPECT_EQ(mutant.shape.threads(), 4096);
    EXPECT_GE(count_statements(mutant), 8);
    EXPECT_TRUE(is_defined(mutant)) << print(mutant);
    kept_rows += count_rows(mutant, "vmaxs2.u32");
  }
  EXPECT_THAT(kept_rows, AllOf(Gt(30), Lt(95)));
}

TEST(CrossOver, PlantsTheDonorsTreeInABiggerProgram) {
  const GenerationOptions options = generation_options();
  const Program reduced = parse(kReduced, "reduced");
  Rng rng(1);
  int planted = 0;
  for (const Program& parent : random_programs(20, generation_options("control", "-packed"))) {
    planted += count_rows(cross_over(parent, reduced, options, rng).value().program, "vmaxs2.u32") > 0;
  }
  EXPECT_GE(planted, 12);
}

TEST(Mutate, BreedsFromEachSeedClassAndEveryConstruct) {
  std::vector<std::string> texts = sample_texts();
  for (const auto& folder : std::filesystem::directory_iterator("seeds")) {
    if (folder.is_directory()) texts.push_back(contents_of(folder.path() / "program.wd"));
  }
  const GenerationOptions options = generation_options();
  for (const std::string& text : texts) {
    const Program parent = parse(text, "seed");
    const Lineage lineage(std::vector(4, parent), 2, options);
    if (!options.allowed.has_all(features_of(parent))) {
      EXPECT_EQ(lineage.missing, 8);
    } else if (is_defined(parent)) {
      EXPECT_GE(lineage.defined.size(), 5) << lineage.missing << " missing\n" << lineage.problems << text;
    }
  }
}

}  // namespace
}  // namespace warpdiff
