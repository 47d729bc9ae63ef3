#include "generator/gen/generate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "generator/gen/profiles.h"
#include "generator/input_error.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/layout.h"
#include "generator/ir/liveness.h"
#include "generator/ir/usage.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Target kWithEveryFeature = {
    .arch = 90, .toolkit = 1300, .has_device_runtime = true, .is_specific = true, .has_headers = true};

// Two blocks, or clusters, show a race between them as well as all do.
Interpretation interpret_two_blocks(Program program) {
  program.shape.blocks = 2 * program.shape.cluster;
  return interpret(program);
}

void expect_one_answer(const Program& program) {
  const std::optional<Problem> problem = validate(program);
  ASSERT_FALSE(problem) << problem->message << "\n" << print(program);
  const Interpretation run = interpret_two_blocks(program);
  ASSERT_TRUE(run.defined()) << run.problem << "\n" << print(program);
}

std::string switch_for(char sign, const FeatureInfo& feature) { return sign + std::string(feature.name); }

TEST(Generate, EveryProfileGivesValidDefinedPrograms) {
  for (const Profile& profile : all_profiles()) {
    const GenerationOptions options = generation_options(profile.name);
    for (uint64_t seed = 0; seed < (profile.is_large() ? 12 : 60); ++seed) {
      SCOPED_TRACE(testing::Message() << profile.name << ", seed " << seed);
      ASSERT_NO_FATAL_FAILURE(expect_one_answer(generate(seed, options).program));
    }
  }
}

TEST(Generate, TheWholeGridIsDefined) {
  const GenerationOptions options = generation_options("mixed");
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Program program = generate(seed, options).program;
    EXPECT_GE(program.shape.threads(), 4096U) << "seed " << seed;
    EXPECT_EQ(interpret(program).problem, "") << "seed " << seed;
  }
}

TEST(Generate, ASeedAlwaysGivesTheSameProgram) {
  const GenerationOptions options = generation_options();
  std::set<std::string> texts;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Program program = generate(seed, options).program;
    ASSERT_EQ(generate(seed, options).program, program) << "seed " << seed;
    ASSERT_EQ(parse(print(program), "generated"), program) << "seed " << seed;
    texts.insert(print(program));
  }
  EXPECT_EQ(texts.size(), 200U);
}

TEST(Generate, ARequiredFeatureIsInEveryProgram) {
  for (const FeatureInfo& feature : kFeatures) {
    const GenerationOptions options = generation_options({}, switch_for('+', feature), kWithEveryFeature);
    for (uint64_t seed = 0; seed < 12; ++seed) {
      SCOPED_TRACE(testing::Message() << feature.name << ", seed " << seed);
      const Generated generated = generate(seed, options);
      ASSERT_TRUE(generated.features.has(feature.feature));
      ASSERT_EQ(features_of(generated.program).has(feature.feature), feature.feature != Feature::kIdioms);
      ASSERT_NO_FATAL_FAILURE(expect_one_answer(generated.program));
    }
  }
}

TEST(Generate, AllFeaturesCanMeet) {
  // These two exclude each other.
  for (const Feature left_out : {Feature::kDistributedShared, Feature::kChildLaunches}) {
    // A second file cannot go with a register cap.
    const auto is_in = [&](const FeatureInfo& row) {
      return row.feature != left_out && row.feature != Feature::kSeparateFiles;
    };
    std::string all = "+core";
    for (const FeatureInfo& feature : kFeatures) all += "," + switch_for(is_in(feature) ? '+' : '-', feature);
    const GenerationOptions options = generation_options({}, all, kWithEveryFeature);
    for (uint64_t seed = 0; seed < 20; ++seed) {
      SCOPED_TRACE(testing::Message() << "without " << info(left_out).name << ", seed " << seed);
      const Generated generated = generate(seed, options);
      for (const FeatureInfo& row : kFeatures) ASSERT_EQ(generated.features.has(row.feature), is_in(row)) << row.name;
      ASSERT_NO_FATAL_FAILURE(expect_one_answer(generated.program));
    }
  }
}

TEST(Generate, AFeatureThatIsOffNeverAppears) {
  for (const FeatureInfo& feature : std::span(kFeatures).subspan(1)) {
    const GenerationOptions options = generation_options("mixed", switch_for('-', feature));
    for (uint64_t seed = 0; seed < 25; ++seed) {
      const FeatureSet shown = generate(seed, options).features;
      ASSERT_FALSE(shown.has(feature.feature)) << feature.name << ", seed " << seed;
      ASSERT_TRUE(options.allowed.has_all(shown)) << feature.name << ", seed " << seed;
    }
  }
}

TEST(Generate, ProgramsNeedNoMoreThanTheTarget) {
  constexpr Target kOld = {.arch = 60, .toolkit = 1200};
  const GenerationOptions for_old = generation_options("mixed", "+warp,+registers", kOld);
  const GenerationOptions for_new = generation_options("mixed", "+warp,+registers");
  int too_new = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    ASSERT_TRUE(kOld.meets(needs_of(generate(seed, for_old).program))) << "seed " << seed;
    too_new += kOld.meets(needs_of(generate(seed, for_new).program)) ? 0 : 1;
  }
  EXPECT_GT(too_new, 50);
}

struct Reach {
  FeatureSet features;
  std::set<const Op*> ops;

  std::set<std::string> space_ops;

  void add(const Generated& generated) {
    features.add(generated.features);
    for_each_function(generated.program, [&](const Function& function) {
      for_each_expr(generated.program, function.body, [&](const Expr& expr, Use) {
        if (expr.kind == Expr::Kind::kApply) ops.insert(expr.op);
        if (expr.kind == Expr::Kind::kSpace) space_ops.insert(expr.name);
      });
    });
  }
};

TEST(Generate, EveryTableRowIsReached) {
  const GenerationOptions options = generation_options({}, {}, kWithEveryFeature);
  Reach reach;
  for (uint64_t seed = 0; seed < 2000; ++seed) reach.add(generate(seed, options));
  for (const char* profile : {"cpp", "libraries"}) {
    for (uint64_t seed = 0; seed < 30; ++seed) reach.add(generate(seed, with_profile(options, profile).value()));
  }
  for (const FeatureInfo& row : kFeatures) EXPECT_EQ(reach.features.has(row.feature), row.by_default) << row.name;
  // The rarest rows need several features at once.
  for (const char* features :
       {"+ptx,+double,+float,+narrow", "+rounding,+double", "+half,+double", "+video,+packed,+dpx",
        "+int128,+double,+float", "+warp,+float,+mma", "+fp8,+half", "+assumptions,+address-spaces,+tables,+shared"}) {
    const GenerationOptions steered = generation_options("intrinsics", features);
    for (uint64_t seed = 0; seed < 500; ++seed) reach.add(generate(seed, steered));
  }
  for (const Op& op : all_ops()) {
    EXPECT_EQ(reach.ops.contains(&op), op.weight > 0 && options.target.meets(op.needs)) << op.name;
  }
  EXPECT_EQ(reach.space_ops.size(), kSpaceOps.size());
}

TEST(Generate, ThreadsReadWhatOtherThreadsWrote) {
  const GenerationOptions options = generation_options("shared");
  int racing = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Program program = generate(seed, options).program;
    for_each_function(program, [](Function& function) {
      for_each_stmt(function.body, [](Stmt& stmt) {
        if (effects_of(stmt).convergence == Group::kBlock && results_of(stmt).empty())
          stmt = {If{constant(Scalar::kBool, 0), {}}};
      });
    });
    racing += interpret_two_blocks(program).problem.find("race") != std::string::npos ? 1 : 0;
  }
  EXPECT_GE(racing, 80);
}

TEST(Generate, ProgramsAreSmallAndLive) {
  constexpr size_t kPrograms = 1000;
  const GenerationOptions options = generation_options();
  size_t statements = 0;
  size_t live = 0;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    const Program program = generate(seed, options).program;
    statements += count_statements(program);
    live += count_live_statements(program);
    EXPECT_LE(constant_bytes(program), 1536U) << "seed " << seed;
  }
  EXPECT_GE(statements, 19 * kPrograms);
  EXPECT_LE(statements, 25 * kPrograms);
  EXPECT_GE(live * 100, statements * 90);
}

TEST(GenerationOptions, BadInputNamesItsCause) {
  const auto refuses = [](std::string_view profile, std::string_view features, const std::string& cause) {
    EXPECT_THAT([&] { generation_options(profile, features, {.arch = 80, .toolkit = 1200}); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("nonsense", "", "unknown profile 'nonsense'; the profiles are arithmetic, ");
  refuses("", "+nonsense", "unknown feature 'nonsense'; the features are core, ");
  refuses("", "shared", "'shared' has no + or -");
  refuses("", "+shared,", "'' has no + or -");
  refuses("", "-core", "'core' cannot be switched off");
  refuses("", "+shared,-shared", "'shared' is also switched off");
  refuses("", "+unroll,-loops", "'unroll' needs 'loops'");
  refuses("", "+clusters", "not available for sm_80");
}

}  // namespace
}  // namespace warpdiff
