#include <gmock/gmock.h>

#include <csignal>

#include "runner/testing/campaigns.h"
#include "runner/testing/made_up_campaign.h"
#include "runner/testing/quiet_program.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class MarkCommand : public testing::Test {
 protected:
  MarkCommand() { fs::copy("runner/campaign/testdata/format-1", root_, fs::copy_options::recursive); }

  json listed(const std::string& id, std::vector<std::string> command = {"report"}) {
    command.push_back(root_);
    const JsonRun summary(command);
    for (const json& bug : summary["findings"]) {
      if (bug["id"] == id) return bug;
    }
    return {};
  }

  const std::string minimum_ = "mismatch-4f724602";
  const std::string maximum_ = "mismatch-f62430f1";
  ScratchFolder scratch_;
  const fs::path root_ = scratch_ / "campaign";
};

TEST_F(MarkCommand, ShowsEverywhereAndSurvivesResumeAndMerging) {
  fs::copy(root_, scratch_ / "unmarked", fs::copy_options::recursive);
  const ProgramResult marked = run_warpdiff({"mark", root_, minimum_, "filed", "--note", "bug 4711 <b>"});
  EXPECT_EQ(marked.exit_status, 0);
  EXPECT_EQ(marked.output, minimum_ + " is filed\n");
  EXPECT_THAT(run_warpdiff({"report", root_}).output, HasSubstr("filed: bug 4711 <b>"));
  EXPECT_THAT(file_text(root_ / "report.html"), HasSubstr(R"("status":"filed")"));
  EXPECT_EQ(JsonRun({"replay", root_ / "findings" / minimum_, "--compile-only"})["note"], "bug 4711 <b>");
  EXPECT_EQ(listed(minimum_, {"fuzz", "--compile-only", "--programs=0"})["status"], "filed");
  EXPECT_EQ(listed(minimum_, {"report", scratch_ / "unmarked"})["note"], "bug 4711 <b>");
  EXPECT_EQ(listed(maximum_, {"report", "--only=open"})["status"], "open");
  EXPECT_EQ(listed(minimum_, {"report", "--only=open,ignored"}), json());
}

TEST_F(MarkCommand, JoinsAndPartsFindings) {
  EXPECT_EQ(JsonRun({"mark", root_, minimum_, "duplicate", "--of", maximum_})["listed_as"], maximum_);
  EXPECT_EQ(listed(maximum_)["aliases"], json({minimum_}));
  EXPECT_EQ(listed(minimum_), json());
  EXPECT_EQ(JsonRun({"mark", root_, minimum_, "separate"})["listed_as"], minimum_);
  EXPECT_EQ(listed(maximum_)["aliases"], json::array());
}

TEST_F(MarkCommand, BadInputChangesNothing) {
  const std::string marker = file_text(root_ / "campaign.json");
  for (const auto& [id, word, cause] : {std::tuple("mismatch-0", "filed", "no finding \"mismatch-0\""),
                                        std::tuple(minimum_.c_str(), "fixed", "fixed not in"),
                                        std::tuple(minimum_.c_str(), "duplicate", "needs --of")}) {
    const ProgramResult refused = run_warpdiff({"mark", root_, id, word});
    EXPECT_EQ(refused.exit_status, 2);
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  }
  EXPECT_EQ(file_text(root_ / "campaign.json"), marker);
  EXPECT_FALSE(fs::exists(root_ / "journal"));
}

TEST_F(MarkCommand, IsSafeBesideARunningCampaignAndOtherMarks) {
  Background campaign({"fuzz", root_, "--compile-only", "--jobs=1", "--builds=G,O3", "--profile=arithmetic"});
  ASSERT_TRUE(comes_true([&] { return campaign.errors().find("fuzzing") != std::string::npos; }));
  Background one({"mark", root_, minimum_, "filed"});
  Background other({"mark", root_, maximum_, "ignored"});
  EXPECT_EQ(one.finish().exit_status, 0);
  EXPECT_EQ(other.finish().exit_status, 0);
  EXPECT_THAT(campaign.finish(SIGINT).output, AllOf(HasSubstr("  filed"), HasSubstr("  ignored")));
}

}  // namespace
}  // namespace warpdiff
