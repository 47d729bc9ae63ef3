#include "generator/text/text.h"

#include <gmock/gmock.h>

#include "generator/gen/generate.h"
#include "generator/input_error.h"
#include "generator/ir/boundary.h"
#include "generator/ir/build.h"
#include "generator/ir/limits.h"
#include "generator/text/number.h"
#include "generator/text/testing/round_trip.h"
#include "generator/text/testing/samples.h"
#include "generator/text/version.h"

namespace warpdiff {
namespace {

using testing::HasSubstr;

std::string error_of(const std::string& text) {
  try {
    parse(text, "a.wd");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string replaced(const std::string& text, char letter, const std::string& with) {
  std::string result;
  for (const char each : text) result += each == letter ? with : std::string(1, each);
  return result;
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string kernel_of(const std::string& body) { return "warpdiff 1\nkernel {\n  u32 v\n" + body + "\n}\n"; }

TEST(TextForm, PrintsTheSamplesAsTheyWereWritten) {
  for (const std::string& text : sample_texts()) EXPECT_EQ(print(parse(text, "sample")), text);
}

// A row that older releases lack needs a version that they refuse.
TEST(TextForm, KnowsWhichVersionBroughtEachOperation) {
  const auto added = std::ranges::count_if(all_ops(), text::is_new_in_version_5);
  EXPECT_EQ(added, 161);
  EXPECT_EQ(std::ssize(all_ops()) - added, 893);
}

TEST(TextForm, ReadsTheExamplesInTheManual) {
  const std::string manual = contents_of("docs/text-form.md");
  int examples = 0;
  for (size_t fence = 0; (fence = manual.find("```\nwarpdiff", fence)) != std::string::npos; ++examples) {
    const size_t start = fence + 4;
    fence = manual.find("```", start);
    const Program program = parse(manual.substr(start, fence - start), "manual");
    EXPECT_EQ(parse(print(program), "printed"), program);
  }
  EXPECT_EQ(examples, 2);
}

TEST(TextForm, InfersTypesAsTheBuildersDo) {
  Program built;
  Expr sum = binary("add", new_input(built, Scalar::kU32, 5), constant(Scalar::kU32, 7));
  built.kernel.body.push_back(store_to_new_output(built, std::move(sum)));
  const std::string text =
      "warpdiff 1\nrow const u32 in[1] = seed 5\nrow u32 out[1]\nkernel { out[0] = add.u32(in[0], 7:u32) }";
  EXPECT_EQ(parse(text, "a.wd"), built);
}

TEST(TextForm, RoundTripsEveryOperation) {
  for (const Op& op : all_ops()) {
    Program program;
    std::vector<Expr> operands;
    for (const Operand& operand : op.operands) {
      operands.push_back(operand.domain.literal ? constant(operand.type, operand.domain.low)
                                                : new_input(program, operand.type, 1));
    }
    program.kernel.locals.push_back({"v", {op.result}});
    program.kernel.body.push_back({Assign{variable(program.kernel.locals[0]), operation(op, std::move(operands))}});
    ASSERT_EQ(parse(print(program), op.name), program);
  }
}

TEST(TextForm, RoundTripsGeneratedPrograms) {
  const GenerationOptions options = generation_options();
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const Program program = generate(seed, options).program;
    const std::string text = print(program);
    ASSERT_TRUE(parse(text, "seed " + std::to_string(seed)) == program) << "seed " << seed << '\n' << text;
  }
}

TEST(TextForm, NumbersKeepTheirBits) {
  Rng rng(1);
  for (const ScalarInfo& type : kScalars) {
    for (int trial = 0; trial < 4000; ++trial) {
      const Word bits = truncate(trial % 2 == 0 ? rng.next() : boundary_rich(type.scalar, rng), type.scalar);
      const std::string written = text::print_number(type.scalar, bits);
      ASSERT_EQ(text::parse_number(type.scalar, written), bits) << written << ':' << type.name;
    }
  }
}

TEST(TextForm, IgnoresHowAnEditorSavedTheFile) {
  const std::string text = sample_texts()[1];
  const Program program = parse(text, "a.wd");
  for (const std::string& variant : {replaced(text, '\n', "\r\n"), "\xEF\xBB\xBF" + text, replaced(text, ' ', "\t"),
                                     replaced(text, ' ', "\xC2\xA0"), replaced(text, '\n', " # note\r"),
                                     replaced(text, '\n', "  # größer { \xFF\n\n"), text.substr(0, text.size() - 1)}) {
    EXPECT_EQ(parse(variant, "a.wd"), program);
  }
}

TEST(TextForm, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "a.wd:1: expected 'warpdiff 5' to start a .wd file, found the end of the file"},
      {"warpdiff 6\n$$$", "a.wd:1: format version 6 needs a newer warpdiff; this one reads up to version 5"},
      {"warpdiff 3\nspelled folds nonsense\n", "a.wd:2: unknown spelling 'nonsense'"},
      {"warpdiff 4\nlaunch blocks(1) threads(1)\nrow const u32 in[1] = seed 1 near 7\n",
       "a.wd:3: expected '{', found '7'"},
      {"warpdiff 1\n", "a.wd:1: expected a record, a global, a function or the kernel, found the end of the file"},
      {"warpdiff 1\nkernel {\n", "a.wd:2: expected '}', found the end of the file"},
      {"warpdiff 1\nkernel {\n}\nkernel {\n}", "a.wd:4: expected the end of the file after the kernel, found 'kernel'"},
      {"warpdiff 1\nshared S s", "a.wd:2: unknown type 'S'"},
      {"warpdiff 1\nshared u32 for", "a.wd:2: 'for' is a reserved word"},
      {"warpdiff 1\nconstant u8 c[2] = {\n1,\n256}\nkernel {}", "a.wd:4: '256' is not a value of type u8"},
      {kernel_of("v = w"), "a.wd:4: unknown variable 'w'"},
      {kernel_of("v = f(v)"), "a.wd:4: unknown function 'f'"},
      {kernel_of("v = plus.u32(v, v)"), "a.wd:4: unknown operation 'plus.u32'"},
      {kernel_of("v = v + v"), "a.wd:4: unexpected character '+'"},
      {kernel_of("v = \xC3\xA9"), "a.wd:4: unexpected byte 0xc3"},
      {kernel_of("v = -1:u32"), "a.wd:4: '-1:u32' is not a value of type u32"},
      {kernel_of("v = 2147483648"), "a.wd:4: '2147483648' is not a value of type i32"},
      {kernel_of("v = 1e39:f32"), "a.wd:4: '1e39:f32' is not a value of type f32"},
      {kernel_of("v = v[0]"), "a.wd:4: u32 cannot be indexed"},
      {kernel_of("v = v.x"), "a.wd:4: u32 has no field 'x'"},
      {kernel_of("v = v;"), "a.wd:4: expected the end of the line, found ';'"},
      {kernel_of("if (true) {\n} else {\n\nv = 1\n}"), "a.wd:7: expected u32, found i32"},
  };
  for (const auto& [text, error] : cases) EXPECT_EQ(error_of(text), error);
}

TEST(TextForm, NestsExactlyAsDeepAsAValidProgram) {
  const auto choices = [](int depth) {
    return kernel_of("if (" + repeated("(", depth - 1) + "true" + repeated(" ? true : false)", depth - 1) + ") {}");
  };
  const auto blocks = [](int depth) { return kernel_of(repeated("{", depth) + repeated("}", depth)); };
  EXPECT_EQ(error_of(choices(kMaxNesting)), "accepted");
  EXPECT_EQ(error_of(blocks(kMaxNesting)), "accepted");
  for (const int depth : {kMaxNesting + 1, 100000}) {
    EXPECT_THAT(error_of(choices(depth)), HasSubstr("expressions nest at most"));
    EXPECT_THAT(error_of(blocks(depth)), HasSubstr("statements nest at most"));
  }
  EXPECT_THAT(error_of(kernel_of("v = " + repeated("true ? v : ", 100000) + "v")), HasSubstr("nest at most"));
  EXPECT_THAT(error_of(kernel_of(repeated("if (true) {} else ", 100000) + "{}")), HasSubstr("nest at most"));
}

TEST(TextForm, RefusesAHugeFile) {
  EXPECT_EQ(error_of(kernel_of(std::string(kMaxTextBytes, ' '))), "a.wd:1: a file has at most 16 MiB");
}

TEST(TextForm, DamagedTextGivesAProgramOrAnInputError) {
  int accepted = 0;
  const std::vector<std::string> samples = sample_texts();
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    Rng rng(seed);
    std::string text = rng.pick(samples);
    const size_t at = rng.below(text.size());
    const size_t from = rng.below(text.size());
    const size_t removed = rng.below(8);
    const size_t copied = rng.below(8);
    text.replace(at, removed,
                 rng.percent(10) ? std::string(1, static_cast<char>(rng.next())) : text.substr(from, copied));
    ASSERT_EQ(round_trip_problem(text), "") << "seed " << seed;
    accepted += error_of(text) == "accepted";
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace warpdiff
