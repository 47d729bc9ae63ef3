#include "generator/mutate/mutators.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "generator/interp/interpret.h"
#include "generator/ir/validate.h"
#include "generator/mutate/slot_rows.h"
#include "generator/text/text.h"

namespace warpdiff::mutation {
namespace {

// One way in which the mutator can change the code. An asterisk stands for any text.
struct Example {
  std::string_view mutator;
  std::string_view before;
  std::string_view after;
  std::string_view declarations = {};
};

void PrintTo(const Example& example, std::ostream* out) { *out << example.mutator; }

constexpr std::string_view kSum = "out[0] = add.u32(a, b)";
constexpr std::string_view kUpdate = "a = mul.u32(a, b); out[0] = a";
constexpr std::string_view kLoop = "for (i = 0; i < 2; i += 1) {; a = mul.u32(a, b); }; out[0] = a";
constexpr std::string_view kTwice = "function twice(u32 x) -> u32 {; return add.u32(x, x); }";

constexpr auto kExamples = std::to_array<Example>({
    {"change_operation", kSum, "out[0] = ptx_*(*a*)"},
    {"change_to_relative", kSum, "out[0] = xor.u32(a, b)"},
    {"change_sign", kSum, "out[0] = cvt.u32.i32(add.i32(cvt.i32.u32(a), cvt.i32.u32(b)))"},
    {"change_width", kSum, "out[0] = cvt.u32.u8(add.u8(cvt.u8.u32(a), cvt.u8.u32(b)))"},
    {"retype_tree", "out[0] = max.u32(neg.u32(a), b)", "max.i64(neg.i64(cvt.i64.u32(a)), cvt.i64.u32(b))"},
    {"change_constant", "out[0] = shl.u32(a, 30:u32)", "out[0] = shl.u32(a, 31:u32)"},
    {"change_operand", kSum, "out[0] = add.u32(a, 1:u32)"},
    {"swap_operands", "out[0] = sub.u32(a, b)", "out[0] = sub.u32(b, a)"},
    {"insert_operation", kSum, "out[0] = v*(*add.u32(a, b)*)"},
    {"delete_operation", "out[0] = xor.u32(a, neg.u32(b))", "out[0] = neg.u32(b)"},
    {"regrow_tree", kSum, "out[0] = *mul*"},
    {"splice_tree", "out[0] = neg.u32(a); out[1] = b", "out[1] = neg.u32(b)"},
    {"insert_statements", kSum, "if (*out[0] = add.u32(a, b)"},
    {"add_output", kUpdate, "a = mul.u32(a, b); out[2] = a; out[0] = a"},
    {"splice_statements", "a = mul.u32(neg.u32(a), b); out[0] = a", "a0 = mul.u32(neg.u32(a0), b0)"},
    {"splice_kernel", kSum, "a0 = in[2]; b0 = in[3]; out[2] = add.u32(a0, b0)"},
    {"delete_statement", kUpdate, "b = in[1]; out[0] = a"},
    {"cut_tail", "@syncthreads(); out[0] = neg.u32(a)", "b = in[1]; out[2] = a; }"},
    {"retype_variable", kUpdate, "i16 b*b = cvt.i16.u32(in[1]); a = mul.u32(a, cvt.u32.i16(b))"},
    {"wrap_in_branch", kUpdate, "if (*) {; a = mul.u32(a, b); }"},
    {"wrap_in_loop", kUpdate, "for (t3 = 0; t3 < 3; t3 += 1) {; a = mul.u32(a, b); }"},
    {"unwrap", kLoop, "b = in[1]; i = 0; a = mul.u32(a, b); out[0] = a"},
    {"change_loop_form", kLoop, "goto (i = 0; i < 2; i += 1) {"},
    {"wrap_in_lambda", kUpdate, "lambda {; a = mul.u32(a, b); }"},
    {"wrap_in_call", kSum, "function f0(u32 a0, u32 a1) -> u32 noinline {; return add.u32(a0, a1)*out[0] = f0(a, b)"},
    {"inline_call", "out[0] = twice(a)", "t3 = a; t4 = add.u32(t3, t3); out[0] = t4", kTwice},
    {"change_inlining", "out[0] = twice(a)", "function twice(u32 x) -> u32 noinline {", kTwice},
    {"move_table", "out[0] = t[and.u32(a, 1:u32)]", "buffer const u32 t[2] = {5, 6}", "constant u32 t[2] = {5, 6}"},
    {"move_to_memory", kSum, "shared u32 s0[32]*s0[@thread] = in[1]; out[0] = add.u32(a, s0[@thread])"},
    {"move_to_register", "s[@thread] = a; out[0] = s[@thread]", "t3 = a; out[0] = t3", "shared u32 s[32]"},
    {"change_register_limit", kSum, "threads(32) max_registers(24)"},
    {"add_dead_arm", kSum, "if (ge.u32(@block, 2:u32)) {; a = *; }"},
    {"add_dead_return", kSum, "if (ne.u32(@block_size, 32:u32)) {; return; }"},
    {"add_unused_product", kSum, "t3 = mul.u32(a, b); out[0] = add.u32(a, b)"},
    {"remove_dead_arm", "if (ge.u32(@thread, 32:u32)) {; return; }; out[0] = a", "b = in[1]; out[0] = a"},
    {"remove_unused_code", "b = mul.u32(a, b); out[0] = a", "a = in[0]; out[0] = a"},
    {"split_expression", "out[0] = xor.u32(a, neg.u32(b))", "t3 = neg.u32(b); out[0] = xor.u32(a, t3)"},
    {"merge_expression", kUpdate, "b = in[1]; out[0] = mul.u32(a, b)"},
    {"change_unrolling", kLoop, "i += 1) unroll {"},
    {"write_out_loop", kLoop, "i = 0; a = mul.u32(a, b); i = 1; a = mul.u32(a, b); i = 2; out[0] = a"},
});

// A semicolon outside parentheses ends a line.
Program program_of(std::string_view code, std::string_view declarations = {}) {
  std::string text = fmt::format(
      "warpdiff 1; launch blocks(2) threads(32); row const u32 in[2] = seed 1; row u32 out[2]; {};"
      "kernel {{; u32 a; u32 b; i32 i; a = in[0]; b = in[1]; {}; }}",
      declarations, code);
  int depth = 0;
  for (char& letter : text) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (letter == ';' && depth == 0) letter = '\n';
  }
  return parse(text, "example");
}

bool shows(const Program& program, std::string_view pattern) {
  std::string text;
  for (const char letter : print(program)) {
    if (letter == '\n') text += "; ";
    if (letter != '\n' && !(letter == ' ' && text.ends_with(' '))) text += letter;
  }
  for (size_t start = 0, at = 0; start < pattern.size();) {
    const std::string_view piece = pattern.substr(start, pattern.find('*', start) - start);
    if ((at = text.find(piece, at)) == std::string::npos) return false;
    start += piece.size() + 1;
  }
  return true;
}

std::optional<Program> after(const Mutator& mutator, const Program& parent, uint64_t seed) {
  static const GenerationOptions kOptions = generation_options();
  MutationContext mutation(parent, parent, kOptions, seed);
  return apply_somewhere(mutation, mutator) ? std::optional(std::move(mutation.program)) : std::nullopt;
}

class EachMutator : public testing::TestWithParam<Example> {
 protected:
  const std::span<const Mutator> mutators_ = all_mutators();
  const Mutator& mutator_ = *find_named(mutators_, GetParam().mutator);
};

TEST_P(EachMutator, CanMakeItsExample) {
  const Program parent = program_of(GetParam().before, GetParam().declarations);
  ASSERT_FALSE(shows(parent, GetParam().after));
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const std::optional<Program> mutant = after(mutator_, parent, seed);
    if (mutant && shows(*mutant, GetParam().after)) return;
  }
  FAIL() << print(after(mutator_, parent, 0).value_or(parent));
}

// Fewer blocks than generated, which spares time and only makes dead arms no less dead.
const std::vector<Program>& parents() {
  static const std::vector<Program> kParents = [] {
    std::vector<Program> programs;
    for (uint64_t seed = 0; seed < 60; ++seed) {
      programs.push_back(generate(seed, generation_options(seed % 2 == 0 ? "mixed" : "together")).program);
      programs.back().shape.blocks = 2;
      free_slot_names(programs.back());
    }
    return programs;
  }();
  return kParents;
}

TEST_P(EachMutator, GivesValidProgramsAndKeepsTheMeaningIfItSaysSo) {
  int applied = 0;
  int undefined = 0;
  uint64_t seed = 0;
  for (const Program& parent : parents()) {
    const std::optional<Program> mutant = after(mutator_, parent, ++seed);
    if (!mutant) continue;
    ++applied;
    const std::optional<Problem> problem = validate(*mutant);
    ASSERT_FALSE(problem) << problem->message << '\n' << print(*mutant);
    const Interpretation result = interpret(*mutant);
    undefined += result.defined() ? 0 : 1;
    if (mutator_.keeps_meaning) {
      ASSERT_TRUE(result.outputs == interpret(parent).outputs) << result.problem << print(parent) << print(*mutant);
    }
  }
  EXPECT_GT(applied, 0);
  EXPECT_LE(undefined * 10, applied);
}

INSTANTIATE_TEST_SUITE_P(, EachMutator, testing::ValuesIn(kExamples),
                         [](const auto& row) { return std::string(row.param.mutator); });

TEST(Mutators, AllHaveAnExample) {
  for (const Mutator& mutator : all_mutators()) {
    EXPECT_EQ(std::ranges::count(kExamples, mutator.name, &Example::mutator), 1) << mutator.name;
  }
}

// The sites of the kernel's statement of that number, after the two that load `a` and `b`.
std::vector<std::string> sites_of_statement(size_t number, std::string_view code, std::string_view declarations = {}) {
  Program program = program_of(code, declarations);
  std::vector<std::string> texts;
  for (const FreeOperand& site : MutationSafety(program).sites_in(program.kernel, program.kernel.body[2 + number])) {
    texts.push_back(print(*site.expr));
  }
  return texts;
}

TEST(MutationSafety, OffersWhatIsUnderAMaskButNotTheMask) {
  EXPECT_THAT(sites_of_statement(0, "out[and.u32(neg.u32(a), 1:u32)] = b"),
              testing::ElementsAre("neg.u32(a)", "a", "b"));
}

TEST(MutationSafety, KeepsWhatABarrierOrAnIndexReliesOn) {
  constexpr std::string_view kBarrier = "i = cvt.i32.u32(@block); if (lt.i32(i, 1)) {; @syncthreads(); }";
  EXPECT_THAT(sites_of_statement(0, kBarrier), testing::IsEmpty());
  EXPECT_THAT(sites_of_statement(1, kBarrier), testing::IsEmpty());
  EXPECT_THAT(sites_of_statement(0, "i = and.i32(cvt.i32.u32(a), 1); out[i] = b"), testing::IsEmpty());
  EXPECT_THAT(sites_of_statement(0, "s[and.u32(add.u32(@thread, 1:u32), 31:u32)] = a", "shared u32 s[32]"),
              testing::ElementsAre("a"));
}

}  // namespace
}  // namespace warpdiff::mutation
