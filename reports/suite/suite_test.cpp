#include <gmock/gmock.h>

#include "corpus/reduce/reduce.h"
#include "corpus/reduce/window.h"
#include "generator/gen/generate.h"
#include "generator/input_error.h"
#include "generator/interp/interpret.h"
#include "generator/launch/contents.h"
#include "reports/suite/project.h"
#include "reports/suite/results.h"
#include "reports/suite/test_file.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_same(const Launch& read, Launch launch) {
  EXPECT_EQ(std::tie(read.kernel, read.grid, read.block, read.dynamic_shared_bytes),
            std::tie(launch.kernel, launch.grid, launch.block, launch.dynamic_shared_bytes));
  ASSERT_EQ(read.arguments.size(), launch.arguments.size());
  for (size_t index = 0; index < read.arguments.size(); ++index) {
    Argument& argument = launch.arguments[index];
    argument.contents.resize(argument.size);
    EXPECT_EQ(read.arguments[index].kind, argument.kind);
    EXPECT_EQ(read.arguments[index].contents, argument.contents);
  }
  ASSERT_EQ(read.symbols.size(), launch.symbols.size());
  for (size_t index = 0; index < read.symbols.size(); ++index) {
    EXPECT_EQ(read.symbols[index].symbol, launch.symbols[index].symbol);
    EXPECT_EQ(read.symbols[index].contents, launch.symbols[index].contents);
  }
}

TEST(TestFile, ReadsBackTheLaunchAndTheInterpretersAnswer) {
  int checked = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Program whole = generate(seed, generation_options()).program;
    const Program program = window_of(whole, 0, {1, whole.shape.block});
    if (!specimen_of(program)) continue;
    ++checked;
    const TestSettings settings = {Verdict::kHang, seed % 2 == 0, {"-G", "--dopt=on"}, {80, seed % 2 == 0 ? 0 : 1204}};
    const TestFile test = read_test(write_test({"a\nb\\"}, settings, program), "t.cu");
    EXPECT_EQ(test.title, "a b\\.");
    EXPECT_EQ(test.settings, settings);
    expect_same(test.launch, launch_of(program));
    Outputs expected;
    for (const ExpectedOutput& output : test.expected) expected.push_back(output.contents);
    EXPECT_EQ(expected, interpret(program).outputs);
  }
  EXPECT_GT(checked, 30);
}

TEST(TestFile, NamesTheLineOfWhatItCannotRead) {
  const auto read_call = [](const std::string& call) {
    return [=] {
      read_test("\nint main() {\n  suite::Test test(KERNEL(k));\n" + call + "\n  return test.run();\n}", "t.cu");
    };
  };
  EXPECT_NO_THROW(read_call("test.input<uint8_t>(\"in\", 2, {1u, /* two */ 0x2,}); // Edited.")());
  for (const char* call :
       {"puts(\"hello\");", "test.input<uint8_t>(\"in\", 1, {256});", "test.grid(1, 1);",
        "test.input<uint8_t>(\"in\", 1, {1, 2});", "test.input<uint64_t>(\"in\", 99999999999, {});"}) {
    EXPECT_THAT(read_call(call), ThrowsMessage<InputError>(HasSubstr("t.cu:4: "))) << call;
  }
  EXPECT_THROW(read_call("test.input<uint8_t>(\"in\", 1, { /* never closed")(), InputError);
}

TEST(TestName, IsTellingAndSafeAsAFileName) {
  EXPECT_EQ(
      bug_test_name({.id = "mismatch-02bd5c16", .title = "ptxas: wrong result for max(max(neg(a), b), c) on i32"}),
      "mismatch-02bd5c16-max-neg-i32");
  EXPECT_EQ(bug_test_name({.id = "../a b", .title = "$(rm) \"it\";"}), "a-b-rm-it");
}

TEST(Junit, CountsResultsAndKeepsAnyLogAsText) {
  const Failure wrong = {{Verdict::kMismatch}, "O3"};
  const std::vector<TestResult> results = {
      {"a<b", "", "\"x\" & y", TestStatus::kNewFailure, wrong, true, "\x1b[0m]]> \xff \xef\xbf\xbf \xc3\xa9"},
      {"known", "", "", TestStatus::kKnownFailure, wrong},
      {"fixed", "", "", TestStatus::kNowFixed},
      {"broken", "", "", TestStatus::kInvalid}};
  EXPECT_THAT(junit_xml("suite", results, false),
              AllOf(HasSubstr(R"(tests="4" failures="2" errors="1" skipped="0")"), HasSubstr("name=\"a&#60;b\""),
                    HasSubstr("message=\"new failure: &#34;x&#34; &#38; y\""),
                    HasSubstr(">\\x1b[0m]]&#62; \xef\xbf\xbd \xef\xbf\xbd \xc3\xa9</failure>")));
  EXPECT_THAT(junit_xml("suite", results, true), HasSubstr(R"(failures="1" errors="1" skipped="1")"));
}

}  // namespace
}  // namespace warpdiff
