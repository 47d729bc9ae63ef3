#include "runner/compile/user_flags.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "generator/input_error.h"
#include "runner/compile/source_text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

Words words_of(const Words& typed) {
  Words words;
  for (const UserFlag& flag : parse_user_flags(typed)) words.push_back(flag.word());
  return words;
}

TEST(UserFlags, EachSpellingBecomesOneWordWithFullPaths) {
  const std::string here = std::filesystem::current_path().string() + "/";
  const Words words = words_of({"-I", "a b", "--include-path=c", "-Id=e", "-D", "X=1", "-Xptxas", "-v", "-std", "c++20",
                                "-lineinfo", "more.cu", "-lm", "-O3", "--fmad", "false", "-ccbin", "g++"});
  EXPECT_THAT(words,
              ElementsAre("-I" + here + "a b", "-I" + here + "c", "-I" + here + "d=e", "-DX=1", "-Xptxas=-v",
                          "-std=c++20", "-lineinfo", here + "more.cu", "-lm", "-O3", "-fmad=false", "-ccbin=g++"));
  EXPECT_EQ(words_of(words), words);
  EXPECT_FALSE(allows_fusing(parse_user_flags(words)));
  EXPECT_THAT(flags_for_nvrtc(parse_user_flags(std::span(words).subspan(3))),
              ElementsAre("-DX=1", "-Xptxas=-v", "-std=c++20", "-lineinfo"));
}

TEST(UserFlags, RefusesWhatWouldDefeatTheComparison) {
  for (const Words& words : {Words{"-G"}, {"-o", "a.out"}, {"--compile"}, {"-I"}, {"stray"}, {"-DX", "stray"}}) {
    EXPECT_THROW(parse_user_flags(words), InputError) << words.front();
  }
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
