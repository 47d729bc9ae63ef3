#include <gtest/gtest.h>

#include "generator/edit/dead_code.h"
#include "generator/interp/interpret.h"
#include "generator/intrinsics/testing/row_cover.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

TEST(IntrinsicTable, FindsEachRowByItsNameAndType) {
  for (const IntrinsicRow& row : all_intrinsics()) {
    EXPECT_EQ(find_intrinsic(row.name, row.parameter(0).value.type), &row) << row.name;
    EXPECT_TRUE(row.effects.any() || row.gives_policy) << row.name << " would count as pure and removable";
  }
}

TEST(IntrinsicTable, EveryRowIsGeneratedInADefinedProgramThatReadsBackAndSurvivesSweeping) {
  std::set<const IntrinsicRow*> reached;
  for (const Target& target : {Target{90, 1300, false, true}, Target{100, 1300}}) {
    for (auto& [origin, program] : programs_covering_intrinsics(target)) {
      const size_t known = reached.size();
      for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { reached.insert(intrinsic.row); });
      if (reached.size() == known) continue;
      ASSERT_EQ(parse(print(program), "printed"), program) << origin;
      program.shape.blocks = 2 * program.shape.cluster;
      const Interpretation run = interpret(program);
      ASSERT_EQ(run.problem, "") << origin;
      sweep_statements(program);
      ASSERT_EQ(interpret(program).outputs, run.outputs) << origin;
    }
  }
  for (const IntrinsicRow& row : all_intrinsics()) EXPECT_TRUE(reached.contains(&row)) << row.name;
}

}  // namespace
}  // namespace warpdiff
