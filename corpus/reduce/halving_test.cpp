#include <gmock/gmock.h>

#include "corpus/reduce/reduce.h"
#include "corpus/testing/planted_bugs.h"
#include "generator/edit/queries.h"
#include "generator/gen/generate.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

GenerationOptions of_size(int size) { return generation_options("large", "", kDefaultTarget, size); }

TEST(ReduceLargeCode, FindsAWrongFoldWithWorkInProportionToTheSize) {
  const PlantedBug bug = {"sub.u32", "mulhi.u32"};
  for (const auto& [seed, size] : {std::pair{1, 200}, {2, 200}, {3, 1000}}) {
    CompileLoad load;
    const Program reduced = reduce_code(program_with(bug, seed, of_size(size)), miscompiles({bug}, &load));
    EXPECT_EQ(count_statements(reduced), 1) << print(reduced);
    EXPECT_LT(load.statements, 25 * size) << "seed " << seed;
  }
}

TEST(ReduceLargeCode, KeepsTheDeadCodeThatACrashNeeds) {
  Program program = generate(5, of_size(300)).program;
  Block& body = program.kernel.body;
  body.insert(body.begin() + std::ssize(body) / 2, {Scope{.label = "fatal", .is_lambda = true}});
  const auto is_fatal = [](const Stmt& stmt) { return is<Scope>(stmt) && std::get<Scope>(stmt.node).label == "fatal"; };
  EXPECT_EQ(count_statements(reduce_code(program, crashes_on(is_fatal))), 1);
}

TEST(ReduceSpelledCode, AsksAboutThePlainProgramFirstAndKeepsOnlyWhatIsNeeded) {
  Program program = generate(1, generation_options()).program;
  program.spellings = {Spelling::kOperators, Spelling::kFolds, Spelling::kBindings};
  std::vector<Program> asked;
  const Program reduced = reduce_code(program, each_specimen([&](const Specimen& specimen) {
                                        return asked.emplace_back(specimen.program).is_spelled(Spelling::kFolds);
                                      }));
  EXPECT_THAT(reduced.spellings, testing::ElementsAre(Spelling::kFolds));
  program.spellings.clear();
  EXPECT_EQ(asked.front(), program);
}

}  // namespace
}  // namespace warpdiff
