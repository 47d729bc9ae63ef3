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

TEST(IntrinsicTable, AFallbackTakesWhatItsRowTakesAndNeedsNoNewerTarget) {
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (row.fallback.row.empty()) continue;
    const IntrinsicRow* plain = find_intrinsic(row.fallback.row);
    ASSERT_NE(plain, nullptr) << row.name;
    ASSERT_EQ(plain->parameters.size(), row.parameters.size() - (row.takes_policy() ? 1 : 0)) << row.name;
    EXPECT_TRUE(plain->results == row.results || (row.results.empty() && plain->results.size() == 1)) << row.name;
    EXPECT_LE(plain->needs.arch, std::max(row.needs.arch, 70)) << row.name;
    for (size_t position = 0; position < plain->parameters.size(); ++position) {
      const Parameter& own = row.parameters[position];
      const Parameter& other = plain->parameters[position];
      EXPECT_TRUE(own.value.type == other.value.type && own.bytes == other.bytes && (own.spaces & ~other.spaces) == 0)
          << row.name;
    }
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
