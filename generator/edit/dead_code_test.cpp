#include "generator/edit/dead_code.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/ir/validate.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// In any order, and without the zeros of slots that nothing writes.
std::vector<uint8_t> bytes_stored_by(const Program& program) {
  std::vector<uint8_t> stored;
  for (const Bytes& output : interpret(program).outputs) stored.insert(stored.end(), output.begin(), output.end());
  std::erase(stored, 0);
  std::ranges::sort(stored);
  return stored;
}

TEST(SweepDeadCode, KeepsTheAnswerOfGeneratedPrograms) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Program program = generate(seed, generation_options()).program;
    program.shape.blocks = program.shape.cluster;
    for (Variable& global : program.globals) {
      if (is_output(global)) global.fill = {};
    }
    SCOPED_TRACE(print(program));
    Program swept = program;
    sweep_dead_code(swept);
    ASSERT_TRUE(!validate(swept) && interpret(swept).defined()) << print(swept);
    EXPECT_EQ(bytes_stored_by(swept), bytes_stored_by(program));
  }
}

TEST(SweepStatements, LeavesOutputsInPlaceAndSaysWhetherItChangedAnything) {
  Program program = parse(R"(warpdiff 1
    launch threads(32)
    row u32 out[2]
    kernel {
      u32 unread
      unread = @lane
      out[1] = @thread
    })",
                          "test");
  const Block store = {program.kernel.body.back()};
  EXPECT_TRUE(sweep_statements(program));
  EXPECT_EQ(program.kernel.body, store);
  EXPECT_FALSE(sweep_statements(program));
}

}  // namespace
}  // namespace warpdiff
