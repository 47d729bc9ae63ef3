#include <gmock/gmock.h>

#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::HasSubstr;

ProgramResult run_script(const char* shell, const std::string& script, const std::vector<std::string>& words = {}) {
  std::vector<std::string> command = {shell, "-c", script, built_file("warpdiff")};
  command.insert(command.end(), words.begin(), words.end());
  return run_program(command, {}, std::chrono::minutes(1));
}

TEST(Completion, BashOffersCommandsFlagsAndChoicesAndLeavesFilesToItself) {
  const auto offered = [](const std::vector<std::string>& words) {
    return run_script("bash", R"sh(eval "$("$0" completion bash)"; COMP_WORDS=(warpdiff "$@") COMP_CWORD=$#
        _warpdiff; echo -n "${COMPREPLY[*]}")sh",
                      words)
        .output;
  };
  EXPECT_EQ(offered({"re"}), "replay reduce report");
  EXPECT_EQ(offered({"fuzz", "c", "--pro"}), "--programs --profile");
  EXPECT_EQ(offered({"fuzz", "c", "--fail-on", ""}), "any new");
  EXPECT_EQ(offered({"fuzz", "c", "--fail-on", "=", "n"}), "new");
  EXPECT_EQ(offered({"help", "mi"}), "mine");
  EXPECT_EQ(offered({"replay", "--toolkit", ""}), "");
}

TEST(Completion, ZshCompletesWhatIsTypedAtItsPrompt) {
  if (!find_on_path("zsh")) GTEST_SKIP() << "needs zsh";
  const ProgramResult session = run_script("zsh", R"sh(zmodload zsh/zpty; export program=$0; zpty shell zsh -f -i
      zpty -w shell 'autoload compinit; compinit -D -u; source <($program completion zsh); warpdiff() { echo "<$*>" }'
      for line in $'fu\tc --fail-o\tn\t' $'replay x --time-l\t1'; do zpty -w shell "warpdiff $line"; done
      zpty -w shell 'echo the" "end'; zpty -r shell all '*the end*'; echo $all)sh");
  EXPECT_THAT(session.output, AllOf(HasSubstr("<fuzz c --fail-on=new>"), HasSubstr("<replay x --time-limit=1>")));
}

TEST(ManPage, IsFormattedWithoutWarningsAndDescribesEachCommandsFlags) {
  if (!find_on_path("groff")) GTEST_SKIP() << "needs groff";
  const ProgramResult page = run_script("sh", R"("$0" help --man | groff -man -Tascii -ww -P-cbou 2>&1)");
  EXPECT_THAT(page.output, AllOf(HasSubstr("warpdiff mark"), HasSubstr("--fail-on any|new"), HasSubstr("--time TIME"),
                                 testing::Not(HasSubstr("warning"))));
}

}  // namespace
}  // namespace warpdiff
