#include <gmock/gmock.h>

#include "corpus/store/stored_record.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Two copies of the scripted NVRTC, of which one says that it is newer.
class SeveralToolkits : public testing::Test {
 protected:
  void SetUp() override { SKIP_UNLESS_NVRTC_13_0(); }

  fs::path toolkit_in(const fs::path& root) {
    create_directories(scratch_ / root / "lib");
    copy_file(FakeNvrtc::library(), scratch_ / root / "lib/libnvrtc.so");
    return scratch_ / root;
  }

  JsonRun fuzz(const fs::path& campaign, const std::vector<std::string>& more) {
    std::vector<std::string> arguments = {"fuzz",     scratch_ / campaign, "--compile-only", "--builds=O3",
                                          "--jobs=1", "--seed=1",          "--programs=1",   "--strategy=random"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return JsonRun(arguments);
  }

  ScratchFolder scratch_;
  const fs::path older_ = toolkit_in("older");
  const fs::path newer_ = toolkit_in("warpdiff/nvrtc-13.90");
  const std::string newer_script_ = "newer library=nvrtc-13.90;";
};

TEST_F(SeveralToolkits, ACampaignHuntsOnTheFirstAndTriesItsBugsOnTheRest) {
  const FakeNvrtc compiler(newer_script_ + "internal-error library=older marker=__shared__");
  const JsonRun run = fuzz("campaign", {"--features=+shared", "--toolkit", older_, "--toolkit", newer_});
  ASSERT_EQ(run["findings"].size(), 1) << run.errors;
  EXPECT_THAT(run["findings"][0].at("toolkits"), ElementsAre("13.0"));
  EXPECT_THAT(run["findings"][0].at("fixed_in"), ElementsAre("13.90"));
  const std::string notice = "NVRTC 13.90 exists";
  EXPECT_NE(run.errors.find(notice), std::string::npos);
  EXPECT_EQ(run.errors.find(notice), run.errors.rfind(notice));

  const JsonRun alone = fuzz("alone", {"--features=+shared", "--toolkit", older_});
  EXPECT_TRUE(alone["findings"].at(0).at("fixed_in").empty());
  EXPECT_THAT(fuzz("newest", {"--toolkit", newer_}).errors, Not(HasSubstr("exists")));
}

TEST_F(SeveralToolkits, OneThatRefusesTheProgramInEveryBuildNeitherHasTheBugNorHasFixedIt) {
  const FakeNvrtc compiler(newer_script_ + "internal-error library=13.90; reject library=older");
  const JsonRun run = fuzz("campaign", {"--toolkit", newer_, "--toolkit", older_});
  EXPECT_THAT(run["findings"].at(0).at("toolkits"), ElementsAre("13.90"));
  EXPECT_TRUE(run["findings"][0].at("absent_from").empty());
}

TEST_F(SeveralToolkits, AnErrorIsReportedThoughAKnownBugThatIsFixedHadItsMessage) {
  const FakeNvrtc compiler(
      newer_script_ + "internal-error library=older marker=__shared__; internal-error library=13.90 marker=switch");
  ASSERT_EQ(fuzz("old", {"--features=+shared,-switch", "--toolkit", older_})["findings"].size(), 1);
  const JsonRun run = fuzz("new", {"--features=+switch", "--toolkit", newer_, "--known", scratch_ / "old"});
  EXPECT_EQ(run["findings"].size(), 1) << run.errors;
}

TEST_F(SeveralToolkits, WithoutTheFlagBugsAreTriedOnAllThatAreInstalled) {
  const FakeNvrtc compiler(newer_script_ + "internal-error marker=__shared__");
  const ScopedVariable home("CUDA_HOME", older_);
  const ScopedVariable cache("XDG_CACHE_HOME", scratch_.path());
  EXPECT_THAT(fuzz("campaign", {"--features=+shared"})["findings"].at(0).at("toolkits"),
              testing::IsSupersetOf({"13.0", "13.90"}));
}

TEST_F(SeveralToolkits, CompareListsEachBugOnceAndAgreesWithReplay) {
  // No catalogued crash has a switch. One that had would fail alike, and so be joined to the planted bug.
  const FakeNvrtc compiler(newer_script_ + "exit library=13.90 marker=switch");
  const auto id_found = [&](const char* campaign, const fs::path& toolkit, const std::string& features) {
    return fuzz(campaign, {"--toolkit", toolkit, "--features", features})["findings"].at(0).at("id").get<std::string>();
  };
  const std::string regression = id_found("one", newer_, "+switch");
  ASSERT_EQ(id_found("again", newer_, "+switch,+float"), regression);

  const JsonRun run(
      {"compare", older_, newer_, scratch_ / "one", scratch_ / "again", "--compile-only", "--arch=sm_90a"});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  EXPECT_EQ(run["id"], regression);
  EXPECT_EQ(run["status"], "new");
  ASSERT_EQ(run.lines.size(), catalogued_bugs().size() + 1);
  std::map<std::string, int> statuses;
  for (const nlohmann::json& line : run.lines) {
    ++statuses[line.at("status")];
    const std::string id = line.at("id");
    if (id.starts_with("mismatch")) {
      EXPECT_EQ(line.at("status"), "untested");
    } else if (id.starts_with("compiler-")) {
      const fs::path folder = id == regression ? scratch_ / "one/findings" / id : fs::path("reports/findings") / id;
      for (const auto& [key, toolkit] : {std::pair("in_old", older_), std::pair("in_new", newer_)}) {
        EXPECT_EQ(JsonRun({"replay", folder, "--compile-only", "--arch=sm_90a", "--toolkit", toolkit})["standing"],
                  line.at(key))
            << id;
      }
    }
  }
  EXPECT_GT(statuses["kept"], 0);

  const ProgramResult back = run_warpdiff({"compare", newer_, older_, scratch_ / "one", "--compile-only"});
  EXPECT_EQ(back.exit_status, 0);
  EXPECT_THAT(back.output, testing::ContainsRegex("\nfixed +" + regression));
}

TEST_F(SeveralToolkits, CompareNamesBadInput) {
  const FakeNvrtc compiler("");
  for (const auto& [arguments, words] :
       {std::pair(std::vector<std::string>{"compare", older_}, "NEW"),
        std::pair(std::vector<std::string>{"compare", older_, "13.4"}, "no toolkit at 13.4"),
        std::pair(std::vector<std::string>{"compare", older_, newer_, "missing"}, "missing: no such folder")}) {
    const ProgramResult result = run_warpdiff(arguments);
    EXPECT_EQ(result.exit_status, 2);
    EXPECT_THAT(result.errors, HasSubstr(words));
  }
}

TEST(FetchNvrtc, TakesTheLatestWithHeadersAndGoesOnWithoutALinker) {
  ScratchFolder scratch;
  permissions(scratch.write("bin/micromamba", R"sh(#!/bin/sh
echo "$@" >>"$XDG_CACHE_HOME/asked"
case "$*" in
  search*) echo '[{"version": "13.10.5"}, {"version": "13.4.92"}]' ;;
  create*) mkdir "$5" ;;
  *nvjitlink*) exit 1 ;;
esac
)sh"),
              fs::perms::owner_all);
  const ScopedVariable path("PATH", (scratch / "bin").string() + ":/usr/bin:/bin");
  const ScopedVariable cache("XDG_CACHE_HOME", scratch.path());
  const ProgramResult result =
      run_program({"scripts/fetch-nvrtc", "latest"}, ".", std::chrono::minutes(1), Streams::kApart);
  EXPECT_EQ(result.output, (scratch / "warpdiff/nvrtc-13.10").string() + "\n");
  EXPECT_THAT(result.errors, HasSubstr("no nvJitLink 13.10"));
  EXPECT_THAT(file_text(scratch / "asked"), testing::ContainsRegex("cuda-cudart-dev_linux-[a-z0-9]+>=13,<13.11"));
}

}  // namespace
}  // namespace warpdiff
