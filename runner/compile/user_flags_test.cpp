#include "runner/compile/user_flags.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "generator/input_error.h"
#include "runner/compile/compiler.h"
#include "runner/compile/file_targets.h"
#include "runner/compile/source_text.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

Words respelled(const Words& typed) {
  Words words;
  for (const UserFlag& flag : parse_user_flags(typed)) words.push_back(flag.word());
  return words;
}

TEST(UserFlags, EachSpellingBecomesOneWordWithFullPaths) {
  const std::string here = std::filesystem::current_path().string() + "/";
  const Words words = respelled({"-I", "a b", "--include-path=c", "-Id=e", "-D", "X=1", "-Xptxas", "-v", "-std",
                                 "c++20", "-lineinfo", "more.cu", "-lm", "-O3", "--fmad", "false", "-ccbin", "g++"});
  EXPECT_THAT(words,
              ElementsAre("-I" + here + "a b", "-I" + here + "c", "-I" + here + "d=e", "-DX=1", "-Xptxas=-v",
                          "-std=c++20", "-lineinfo", here + "more.cu", "-lm", "-O3", "-fmad=false", "-ccbin=g++"));
  EXPECT_EQ(respelled(words), words);
  EXPECT_FALSE(allows_fusing(parse_user_flags(words)));
  EXPECT_THAT(flags_for_nvrtc(parse_user_flags(std::span(words).subspan(3))),
              ElementsAre("-DX=1", "-Xptxas=-v", "-std=c++20", "-lineinfo"));
}

TEST(UserFlags, RefusesWhatWouldDefeatTheComparison) {
  for (const Words& words : {Words{"-G"}, {"-o", "a.out"}, {"--compile"}, {"-I"}, {"stray"}, {"-DX", "stray"}}) {
    EXPECT_THROW(parse_user_flags(words), InputError) << words.front();
  }
}

TEST(UserFlags, ListsAndOptionsFilesAreTakenApart) {
  ScratchFolder scratch;
  const std::string file =
      scratch.write("flags", "\xEF\xBB\xBF-I\"/a b\"\r\n-DS=\\\"x\\\" -gencode arch=compute_80,code=sm_80");
  const Words typed = {"-DA=1,B=2", "-DF(a,b)=a", "-I/c,/d", "-Xptxas", "-O1,-v --fmad=false", "--options-file", file};
  EXPECT_THAT(respelled(typed),
              ElementsAre("-DA=1", "-DB=2", "-DF(a,b)=a", "-I/c", "-I/d", "-Xptxas=-O1", "-Xptxas=-v",
                          "-Xptxas=--fmad=false", "-I/a b", "-DS=\"x\"", "-gencode=arch=compute_80,code=sm_80"));
  EXPECT_EQ(ptxas_level(parse_user_flags(typed)), 1);
  EXPECT_FALSE(allows_fusing(parse_user_flags(typed)));
  for (const char* text : {"-G", "-optf "}) {
    const std::string own = (scratch / "own").string();
    scratch.write("own", text + std::string(text[1] == 'o' ? own : ""));
    EXPECT_THROW(respelled({"-optf", own}), InputError) << text;
  }
}

TEST(UserFlags, EveryFlagInTheHelpOfNvccHasAFate) {
  if (test_toolkit().version != 1300 || !test_toolkit().tool("nvcc")) GTEST_SKIP() << "needs nvcc 13.0";
  std::istringstream help(run_program({*test_toolkit().tool("nvcc"), "--help"}, "/", std::chrono::minutes(1)).output);
  int listed = 0;
  for (std::string line; std::getline(help, line);) {
    if (!line.starts_with("--")) continue;
    ++listed;
    EXPECT_NE(find_nvcc_flag(line.substr(0, line.find(' '))), nullptr) << line;
  }
  EXPECT_GT(listed, 100);
}

TEST(UserFlags, NvrtcTakesThoseThatArePassedToIt) {
  if (test_toolkit().version < 1300) GTEST_SKIP() << "needs NVRTC 13";
  const std::map<std::string_view, std::string> values = {{"-std", "c++20"},
                                                          {"-opt-info", "inline"},
                                                          {"-Xptxas", "-v"},
                                                          {"-split-compile", "1"},
                                                          {"-diag-error", "177"},
                                                          {"-jtd", "50"},
                                                          {"-diag-warn", "177"},
                                                          {"-diag-suppress", "177"},
                                                          {"-Xnvvm", "-opt=3"},
                                                          {"-include", "/h"},
                                                          {"-Xcudafe", "--display_error_number"}};
  Compiler compiler(test_toolkit(), 90);
  for (const NvccFlag& row : nvcc_flag_table()) {
    if (row.fate != FlagFate::kForBoth) continue;
    Words typed = {std::string(row.name)};
    if (row.value != FlagValue::kNone) typed.push_back(values.contains(row.name) ? values.at(row.name) : "true");
    if (row.name == "-D") typed.back() = "NAME";
    const CompileResult result = compiler.compile({.source = "__global__ void k() {}",
                                                   .mode = &mode_named("O3"),
                                                   .extra_flags = flags_for_nvrtc(parse_user_flags(typed)),
                                                   .headers = {{"/h", ""}}});
    EXPECT_EQ(result.status, CompileResult::kCompiled) << row.name << result.log;
  }
}

TEST(UserFlags, NameArchitecturesInEveryWay) {
  const auto targets = [](const Words& typed) {
    return targets_asked_for(parse_user_flags(typed), {.archs = {75, 80, 86, 90}}, 86);
  };
  EXPECT_THAT(targets({"-arch", "sm_90a"}), ElementsAre(AskedTarget{{90, 'a'}, true}));
  EXPECT_THAT(targets({"-arch=native"}), ElementsAre(AskedTarget{86}));
  EXPECT_THAT(targets({"-arch=all-major"}), ElementsAre(AskedTarget{75}, AskedTarget{80}, AskedTarget{90, true}));
  EXPECT_THAT(targets({"-arch=compute_80", "-code=sm_86,sm_80"}), ElementsAre(AskedTarget{80}, AskedTarget{86}));
  EXPECT_THAT(targets({"--generate-code=arch=compute_100,code=[compute_100,sm_100]", "-gencode",
                       "code=\"sm_80\",arch=compute_80"}),
              ElementsAre(AskedTarget{80}, AskedTarget{100, true}));
  for (const char* bad : {"-arch=hopper", "-gencode=arch=compute_80", "-gencode=arch=compute_80,code=sm80"})
    EXPECT_THROW(targets({bad}), InputError) << bad;
}

TEST(SourceText, FindsMainOnlyInCode) {
  for (const char* source : {"int main(){}", "auto main /* args */\n() -> int", "char q = '\"'; int main()",
                             "int n = 1'000; int main()", "#error don't\nint main()", R"(f("\\"); int main())"}) {
    EXPECT_TRUE(mentions_main(source)) << source;
  }
  for (const char* source : {"// int main()", "/* int main() */", "// a \\\nint main()", R"x(f("\" main()"))x",
                             "R\"x(\n)\" main() )x\"", "void domain(); int main;", "/* main(", "R\"", "\"\\"}) {
    EXPECT_FALSE(mentions_main(source)) << source;
  }
}

}  // namespace
}  // namespace warpdiff
