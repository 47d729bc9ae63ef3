// Large and spelled programs before a real compiler and, where there is one, on a GPU.
#include <gmock/gmock.h>

#include <regex>

#include "generator/emit/emit.h"
#include "generator/gen/generate.h"
#include "generator/interp/interpret.h"
#include "generator/interp/stack_use.h"
#include "generator/sweep/row_check.h"
#include "generator/text/testing/samples.h"
#include "generator/text/text.h"
#include "runner/harness/triage_backend.h"
#include "runner/testing/known_bugs.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

std::vector<Program> realistic_programs(std::string_view profile, uint64_t count, const Testbed& testbed) {
  const GenerationOptions options = generation_options(profile, "", testbed.target());
  std::vector<Program> programs;
  programs.reserve(count);
  for (uint64_t seed = 0; seed < count; ++seed) programs.push_back(generate(seed, options).program);
  return programs;
}

std::vector<Observation> observe_all(const std::vector<Program>& programs, std::string_view build, Harness& harness) {
  std::vector<const Program*> module;
  module.reserve(programs.size());
  for (const Program& program : programs) module.push_back(&program);
  return harness.observe(module, mode_named(build));
}

TEST(SpelledCode, IsNeverRefused) {
  Harness harness({.toolkit = test_toolkit(), .arch = 90});
  std::vector<Program> programs = realistic_programs("cpp", 16, harness.testbed());
  if (test_toolkit().has_headers()) {
    for (Program& program : realistic_programs("libraries", 24, harness.testbed()))
      programs.push_back(std::move(program));
  }
  for (const Observation& seen : observe_all(programs, "O3", harness))
    EXPECT_EQ(seen.refusal, Refusal::kNone) << seen.log;
}

TEST(SpelledCode, AHalfFunctionIsTheInstructionOfItsRow) {
  if (!test_toolkit().has_headers()) GTEST_SKIP() << "needs CUDA's headers";
  std::vector<Program> checks;
  std::vector<std::string> opcodes;
  for (const Op& op : all_ops()) {
    if (op.feature != Feature::kHalf) continue;
    Program check = row_checks(op).front();
    check.spellings = {Spelling::kHalfTypes};
    if (emit(check).find("cpp::half_bits") == std::string::npos) continue;
    checks.push_back(std::move(check));
    std::smatch opcode;
    ASSERT_TRUE(std::regex_search(op.helpers.back(), opcode, std::regex(R"(asm\("([\w.]+ ))"))) << op.name;
    opcodes.push_back(opcode[1]);
  }
  ASSERT_THAT(checks, testing::SizeIs(testing::Ge(16)));
  std::vector<const Program*> module;
  module.reserve(checks.size());
  for (const Program& check : checks) module.push_back(&check);
  const std::string ptx = Harness({.toolkit = test_toolkit(), .arch = 90}).compile(module, mode_named("O3"), true).ptx;
  for (const std::string& opcode : opcodes) EXPECT_NE(ptx.find(opcode), std::string::npos) << opcode;
}

TEST(SpelledCode, IsTwoFilesOnlyInTheBuildsThatLink) {
  if (!test_toolkit().has_linker()) GTEST_SKIP() << "needs nvJitLink";
  const Program program = parse(contents_of("generator/text/testdata/spelled.wd"), "sample");
  Compiler compiler(test_toolkit(), 90);
  const auto status_in = [&](std::string_view build, const std::string& first_lines) {
    CompileRequest request = request_for(std::array{&program});
    request.source.insert(0, first_lines);
    request.mode = &mode_named(build);
    return compiler.compile(request).status;
  };
  const std::string breaks_second_file = "#if PART == 2\n#error\n#endif\n";
  EXPECT_EQ(status_in("O3", breaks_second_file), CompileResult::kCompiled);
  for (const char* build : {"rdc", "lto"}) {
    EXPECT_EQ(status_in(build, ""), CompileResult::kCompiled) << build;
    EXPECT_NE(status_in(build, breaks_second_file), CompileResult::kCompiled) << build;
  }
}

TEST(SpelledCode, ACandidateThatTakesAllTheCompilersMemoryIsNoAnswer) {
  const FakeNvrtc compiler("out-of-memory");
  Harness harness({.toolkit = open_toolkit(FakeNvrtc::library()), .arch = 90});
  const Specimen specimen = specimen_of(generate(1, generation_options("cpp")).program).value();
  const Neighbours none;
  EXPECT_EQ(backend_on(harness, none).retest(specimen, {{Verdict::kCompilerError}, "O3"}).verdict, Verdict::kInvalid);
}

// A virtual call fixes the size of the stack, and overflowing it would be our fault.
TEST(SpelledCode, NeedsNoMoreStackThanTheInterpreterAllowsFor) {
  const auto with_sums = [](int count) {
    std::string text =
        "warpdiff 1\nlaunch threads(1) max_registers(24)\nspelled virtual_calls operators\n"
        "row u64 out[1]\nfunction f(u64 x) -> u64 {\nreturn x\n}\nkernel {\nout[0] = f(out[0])\n";
    while (count-- > 0) text += "out[0] = add.u64(out[0], mul.u64(out[0], 3:u64))\n";
    return parse(text + "}", "sums");
  };
  const Program program = with_sums(40);
  CompileRequest request = request_for(std::array{&program});
  request.mode = &mode_named("G");
  request.extra_flags = {"-Xptxas=-v"};
  const std::string log = Compiler(test_toolkit(), 90).compile(request).log;
  std::smatch frame;
  ASSERT_TRUE(std::regex_search(log, frame, std::regex(R"(properties for k\n\D*(\d+) bytes stack frame)"))) << log;
  EXPECT_LE(std::stoul(frame[1]), interp::stack_use_of(program).frame_bytes.back());
  EXPECT_TRUE(interpret(program).defined());
  EXPECT_FALSE(interpret(with_sums(200)).defined());
}

// Under -G, the frames of these wrappers add up to more than the stack.
TEST(SpelledCode, PassesNoLargeStructThroughManyWrappers) {
  const auto is_defined_with = [](const std::string& spellings) {
    return interpret(parse("warpdiff 1\nlaunch threads(1)\nspelled " + spellings + R"(
struct Wide { u32 m[68] }
device Wide wide
row u32 out[1]
function f(Wide x) -> u32 {
  return x.m[0]
}
kernel {
  out[0] = f(wide)
})",
                           "wide"))
        .defined();
  };
  EXPECT_TRUE(is_defined_with("method_pointers"));
  EXPECT_FALSE(is_defined_with("method_pointers boxed_calls packs generic_lambdas"));
}

class RealisticGpu : public testing::TestWithParam<std::tuple<std::string, uint64_t, std::string>> {};

// Without ptxas's optimiser, a wrong result points at the spelling or the skeleton.
TEST_P(RealisticGpu, AgreesWithTheInterpreter) {
  SKIP_WITHOUT_GPU();
  const auto& [profile, count, build] = GetParam();
  const Gpu& gpu = test_gpus().gpus.front();
  Harness harness(Testbed{.toolkit = test_toolkit(), .arch = gpu.arch, .gpu = gpu}.fresh());
  std::vector<Program> programs = realistic_programs(profile, count, harness.testbed());
  const PatternSet workarounds = workarounds_for_debug_build();
  for (Program& program : programs) workarounds.avoid(program);
  const std::vector<Observation> seen = observe_all(programs, build, harness);
  size_t compiled = 0;
  for (size_t seed = 0; seed < count; ++seed) {
    const Outcome outcome = seen[seed].against(digest_of(interpret(programs[seed]).outputs));
    if (fails_to_compile(outcome.verdict)) continue;
    ++compiled;
    EXPECT_EQ(name_of(outcome.verdict), name_of(Verdict::kAgree)) << "seed " << seed << ": " << outcome.signature;
  }
  EXPECT_GE(compiled * 100, count * 90);
}

INSTANTIATE_TEST_SUITE_P(, RealisticGpu,
                         testing::Values(std::tuple{"large", 44, "G"}, std::tuple{"cpp", 192, "G"},
                                         std::tuple{"cpp", 96, "lto-O0"}, std::tuple{"libraries", 192, "G"}));

}  // namespace
}  // namespace warpdiff
