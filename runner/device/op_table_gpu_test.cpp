// Every row of the operation table against the real compiler and, where there is one, a real GPU.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "generator/emit/emit.h"
#include "generator/interp/interpret.h"
#include "generator/launch/contents.h"
#include "generator/sweep/row_check.h"
#include "runner/compile/compiler.h"
#include "runner/device/executor.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

constexpr size_t kKernelsInModule = 64;
constexpr size_t kExamplesShown = 3;

// Calls `visit` with the checks of every row that the target can build, a module's worth at a time.
template <typename Visit>
void for_each_batch(const Target& target, Visit visit) {
  std::vector<Program> batch;
  for (const Op& op : all_ops()) {
    if (target.meets(op.needs)) std::ranges::move(row_checks(op), std::back_inserter(batch));
    if (batch.size() < kKernelsInModule) continue;
    visit(batch);
    batch.clear();
  }
  if (!batch.empty()) visit(batch);
}

CompileResult compile(Compiler& compiler, const std::vector<Program>& checks, std::string_view mode) {
  std::vector<const Program*> programs;
  programs.reserve(checks.size());
  for (const Program& check : checks) programs.push_back(&check);
  return compiler.compile({.source = emit_module(programs), .mode = &mode_named(mode)});
}

// One line on how the GPU's output differs from the interpreter's, or nothing.
std::string disagreement(const Program& check, const RunResult& run) {
  const Interpretation reference = interpret(check);
  if (!reference.defined()) return fmt::format("{}: {}\n", describe_row_check(check, 0), reference.problem);
  if (run.status != RunResult::kRan) return fmt::format("{}: {}\n", describe_row_check(check, 0), run.error);
  const size_t width = reference.outputs.at(0).size() / check.shape.threads();
  const auto word_of = [width](const Outputs& outputs, uint32_t thread) {
    Word word = 0;
    std::memcpy(&word, &outputs.at(0).at(thread * width), width);
    return word;
  };
  size_t wrong = 0;
  std::string examples;
  for (uint32_t thread = 0; thread < check.shape.threads(); ++thread) {
    const Word expected = word_of(reference.outputs, thread);
    const Word actual = word_of(run.outputs, thread);
    if (expected == actual || ++wrong > kExamplesShown) continue;
    examples += fmt::format("{} expected {:#x}, got {:#x}; ", describe_row_check(check, thread), expected, actual);
  }
  return wrong == 0 ? "" : fmt::format("{}{} of {} wrong\n", examples, wrong, check.shape.threads());
}

TEST(OpTable, EveryRowCompilesWhereItsNeedsAreMet) {
  constexpr int kOldestArchOfEveryToolkit = 75;
  const Toolkit& toolkit = test_toolkit();
  Compiler compiler(toolkit, kOldestArchOfEveryToolkit);
  for_each_batch({kOldestArchOfEveryToolkit, toolkit.version}, [&](const std::vector<Program>& checks) {
    const CompileResult built = compile(compiler, checks, "G");
    EXPECT_EQ(built.status, CompileResult::kCompiled) << built.log;
  });
}

TEST(OpTableGpu, EveryRowAgreesWithTheDebugBuild) {
  SKIP_WITHOUT_GPU();
  const Gpu& gpu = test_gpus().gpus[0];
  const Toolkit& toolkit = test_toolkit();
  Compiler compiler(toolkit, gpu.arch);
  Executor executor(gpu.index);
  std::string report;
  for_each_batch({gpu.arch, toolkit.version}, [&](const std::vector<Program>& checks) {
    const CompileResult built = compile(compiler, checks, "G");
    ASSERT_EQ(built.status, CompileResult::kCompiled) << built.log;
    std::vector<Launch> launches;
    launches.reserve(checks.size());
    for (const Program& check : checks) launches.push_back(launch_of(check, {launches.size(), checks.size()}));
    const std::vector<RunResult> runs = executor.run(built.cubin, launches, {.want_outputs = true});
    for (size_t index = 0; index < checks.size(); ++index) report += disagreement(checks[index], runs.at(index));
  });
  EXPECT_TRUE(report.empty()) << report;
}

}  // namespace
}  // namespace warpdiff
