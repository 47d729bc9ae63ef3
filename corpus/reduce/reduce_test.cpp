#include "corpus/reduce/reduce.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "corpus/reduce/rename.h"
#include "corpus/testing/planted_bugs.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/launch/contents.h"
#include "generator/rng.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Program program_of(const std::string& text) { return parse("warpdiff 1\n" + text, "test"); }

PlantedBug wrong_fold() { return {"sub.u32", "mulhi.u32"}; }

bool has_side_entry(const Stmt& stmt) {
  const auto* loop = std::get_if<Loop>(&stmt.node);
  return loop != nullptr && loop->side_entry;
}

Program sum_of_two_inputs() {
  return program_of(R"(launch blocks(32) threads(128)
    row const u32 in[2] = seed 5
    row u32 out[1]
    kernel {
      out[0] = add.u32(in[0], in[1])
    })");
}

TEST(SpecimenOf, RefusesInvalidAndUndefinedPrograms) {
  Program program = sum_of_two_inputs();
  EXPECT_TRUE(specimen_of(program));
  program.globals[0].type.extents = {1};
  EXPECT_FALSE(specimen_of(program));
  program.globals.clear();
  EXPECT_FALSE(specimen_of(program));
}

TEST(CanonicalNames, LeaveGeneratedProgramsValidAndAreStable) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const Program renamed = with_canonical_names(generate(seed, generation_options()).program);
    ASSERT_EQ(validate(renamed).value_or(Problem{}).message, "") << "seed " << seed;
    EXPECT_EQ(with_canonical_names(renamed), renamed) << "seed " << seed;
  }
}

TEST(ReduceCode, BringsOneBugInManyProgramsToOneExpression) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Program original = program_with(wrong_fold(), seed);
    const Program reduced = reduce_code(original, miscompiles({wrong_fold()}));
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << print(reduced));
    EXPECT_EQ(count_statements(reduced), 1);
    EXPECT_THAT(print(reduced), HasSubstr("out[0] = sub.u32(mulhi.u32(in[0], in[1]), in[2])"));
    EXPECT_EQ(reduced.shape.threads(), original.shape.threads());
  }
}

TEST(ReduceCode, StoresAWideResultWhole) {
  const PlantedBug bug = {"max.i64", "mulhi.i64"};
  for (uint64_t seed = 3; seed < 6; ++seed) {
    EXPECT_THAT(print(reduce_code(program_with(bug, seed), miscompiles({bug}))),
                HasSubstr("out_u64[0] = cvt.u64.i64(max.i64(mulhi.i64(in_i64[0], in_i64[1]), in_i64[2]))"));
  }
}

// Such answers lead the passes through programs that no sensible bug would.
TEST(ReduceCode, EndsOnAProgramThatWasAcceptedWhateverTheAnswers) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Program original = generate(seed, generation_options()).program;
    original.shape.blocks = 1;
    Rng rng(seed);
    std::set<std::string> accepted = {print(original)};
    const auto erratic = each_specimen(
        [&](const Specimen& specimen) { return rng.percent(20) && accepted.insert(print(specimen.program)).second; });
    const Program reduced = reduce_code(original, erratic);
    EXPECT_TRUE(accepted.contains(print(reduced))) << "seed " << seed;
  }
}

TEST(ReduceCode, EndsAtAFixedPoint) {
  const Program reduced = reduce_code(program_with(wrong_fold(), 7), miscompiles({wrong_fold()}));
  EXPECT_EQ(reduce_code(reduced, miscompiles({wrong_fold()})), reduced);
}

TEST(ReduceCode, FindsTheOneWrongChainOfManyInFewCompiles) {
  Program sweep = {.shape = {.blocks = 2, .block = {64, 1, 1}}};
  for (uint32_t chain = 0; chain < 96; ++chain) {
    const Expr input = new_input(sweep, Scalar::kU32, 3);
    const Expr inner = binary(chain == 70 ? "mulhi" : "mul", input, constant(Scalar::kU32, 1000 + chain));
    sweep.kernel.body.push_back(store_to_new_output(sweep, binary("sub", inner, input)));
  }
  CompileLoad load;
  EXPECT_THAT(print(reduce_code(sweep, miscompiles({wrong_fold()}, &load))),
              HasSubstr("out[0] = sub.u32(mulhi.u32(in[0], in[1]), in[2])"));
  EXPECT_LT(load.calls, 25);
  EXPECT_LT(load.statements, 400);
}

TEST(ReduceCode, KeepsAConstantAndARepetitionThatMatter) {
  const auto squares_and_adds_13 = [](const Specimen& specimen) {
    bool found = false;
    for_each_expr(specimen.program, specimen.program.kernel.body, [&](const Expr& expr, Use) {
      if (expr.op != find_op("add.u32") || expr.operands[1] != constant(Scalar::kU32, 13)) return;
      const Expr& product = expr.operands[0];
      found = found || (product.op == find_op("mul.u32") && product.operands[0] == product.operands[1]);
    });
    return found;
  };
  const Program original = program_of(R"(launch threads(32)
    row const u32 in[4] = seed 5
    row u32 out[1]
    kernel {
      u32 x
      x = xor.u32(in[3], 9:u32)
      out[0] = min.u32(add.u32(mul.u32(x, x), 13:u32), in[1])
    })");
  EXPECT_THAT(print(reduce_code(original, each_specimen(squares_and_adds_13))),
              HasSubstr("out[0] = add.u32(mul.u32(in[0], in[0]), 13:u32)"));
}

TEST(ReduceCode, KeepsDeadCodeThatACrashNeedsAndAsksOneAtATime) {
  int reduced_count = 0;
  for (uint64_t seed = 0; reduced_count < 2; ++seed) {
    const std::optional<Specimen> original = specimen_of(generate(seed, generation_options({}, "+goto")).program);
    ASSERT_TRUE(original);
    if (!crashes_on(has_side_entry)({&*original, 1})[0]) continue;
    ++reduced_count;
    CompileLoad load;
    const Program reduced = reduce_code(original->program, crashes_on(has_side_entry, &load), {.largest_batch = 1});
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << print(reduced));
    ASSERT_EQ(count_statements(reduced), 1);
    EXPECT_TRUE(has_side_entry(reduced.kernel.body.at(0)));
    EXPECT_EQ(load.largest_batch, 1);
  }
}

TEST(ReduceCode, AsksNothingTwiceAndChangesNothingThatNeverFailsAgain) {
  Program original = generate(1, generation_options()).program;
  original.shape.blocks = 1;
  std::set<std::string> asked;
  const auto never = each_specimen([&](const Specimen& specimen) {
    EXPECT_TRUE(asked.insert(print(specimen.program)).second);
    EXPECT_EQ(specimen_of(specimen.program).value_or(Specimen{}).expected, specimen.expected);
    return false;
  });
  EXPECT_EQ(reduce_code(original, never, {.should_stop = [&] { return asked.size() >= 100; }}), original);
  EXPECT_THAT(asked.size(), testing::AllOf(testing::Ge(100), testing::Lt(124)));
}

// Fails if any thread's first input is `value`.
StillFails fails_on_input(Word value, CompileLoad* load = nullptr) {
  return each_specimen(
      [value](const Specimen& specimen) {
        const std::vector<Word> inputs = initial_values(specimen.program, specimen.program.globals[0]);
        for (size_t first = 0; first < inputs.size(); first += 2) {
          if (inputs[first] == value) return true;
        }
        return false;
      },
      load);
}

TEST(ReduceLaunch, MovesTheOneFailingRowToASingleThread) {
  const Program original = sum_of_two_inputs();
  const std::vector<Word> inputs = initial_values(original, original.globals[0]);
  size_t rare = 2 * size_t{3001};
  while (std::ranges::count(inputs, inputs[rare]) > 1) rare += 2;

  CompileLoad load;
  const Program reduced = reduce_launch(original, fails_on_input(inputs[rare], &load));
  EXPECT_EQ(reduced.shape, Shape{});
  EXPECT_EQ(reduced.globals[0].storage, Storage::kBuffer);
  EXPECT_THAT(reduced.globals[0].fill.values, ElementsAre(inputs[rare], 0));
  EXPECT_LE(load.calls, 12);
}

TEST(ReduceLaunch, NeedsNoSearchWhenInputsDoNotMatter) {
  CompileLoad load;
  const Program reduced = reduce_launch(sum_of_two_inputs(), crashes_on([](const Stmt&) { return true; }, &load));
  EXPECT_EQ(reduced.shape, Shape{});
  EXPECT_THAT(reduced.globals[0].fill.values, ElementsAre(0, 0));
  EXPECT_LE(load.calls, 4);
}

TEST(ReduceLaunch, KeepsTheThreadsThatAFailureNeedsAndLeavesLargeFillsSeeded) {
  const auto needs = [](uint32_t threads) {
    return each_specimen([threads](const Specimen& specimen) { return specimen.program.shape.threads() >= threads; });
  };
  const Program warp = reduce_launch(sum_of_two_inputs(), needs(32));
  EXPECT_EQ(warp.shape.threads(), 32);
  EXPECT_EQ(warp.globals[0].fill.values.size(), 64);
  const Program grid = reduce_launch(sum_of_two_inputs(), needs(200));
  EXPECT_EQ(grid.shape.blocks, 2);
  EXPECT_EQ(grid.globals[0].fill, Fill{.seed = 5});
}

}  // namespace
}  // namespace warpdiff
