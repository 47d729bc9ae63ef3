// A campaign of each format as it was written on a GPU, cut down to a few of its findings.
#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "runner/testing/campaigns.h"
#include "runner/testing/command.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

struct Sample {
  const char* folder;
  const char* toolkit;
};

std::ostream& operator<<(std::ostream& out, const Sample& sample) { return out << sample.folder; }

class StoredCampaign : public testing::TestWithParam<Sample> {
 protected:
  StoredCampaign() {
    fs::copy(fs::path("runner/campaign/testdata") / GetParam().folder, root_, fs::copy_options::recursive);
  }

  static std::set<std::string> ids_in(const JsonRun& summary) {
    std::set<std::string> ids;
    for (const nlohmann::json& bug : summary["findings"]) {
      ids.insert(bug.at("id"));
      ids.merge(bug.at("aliases").get<std::set<std::string>>());
    }
    return ids;
  }

  ScratchFolder scratch_;
  const fs::path root_ = scratch_ / "campaign";
};

TEST_P(StoredCampaign, ReportsResumesAndMinesWithEveryIdAndCase) {
  std::set<std::string> ids;
  for (const fs::path& folder : entries_of(root_ / "findings")) ids.insert(folder.filename());
  const JsonRun before({"report", root_});
  EXPECT_EQ(before.errors, "");
  EXPECT_EQ(ids_in(before), ids);
  EXPECT_EQ(before["findings"][0].at("toolkits"), nlohmann::json({GetParam().toolkit}));
  const size_t cases = JsonRun({"report", root_, "--patterns"}).lines.size();
  EXPECT_GT(cases, ids.size());

  const JsonRun resumed({"fuzz", root_, "--compile-only", "--arch=sm_90", "--programs=0"});
  EXPECT_THAT(resumed.errors, testing::Not(testing::HasSubstr("skipped")));
  EXPECT_EQ(ids_in(resumed), ids);
  EXPECT_EQ(resumed["programs"], before["programs"]);
  EXPECT_EQ(resumed["corpus"], entries_of(root_ / "corpus").empty() ? 0 : 2);
  EXPECT_THAT(file_text(root_ / "campaign.json"), testing::HasSubstr("\"format\": 3"));

  // The findings' folders now hold all that is known of them.
  for (const char* name : {"patterns", "confirmed", "journal"}) fs::remove_all(root_ / name);
  EXPECT_EQ(JsonRun({"report", root_, "--patterns"}).lines.size(), cases);

  EXPECT_EQ(JsonRun({"mine", root_, "-o", scratch_ / "suite"})["bug_tests"], before["findings"].size());
  const std::string mined = file_text(scratch_ / "suite/suite.json");
  for (const std::string& id : ids) EXPECT_THAT(mined, testing::HasSubstr(id));
}

INSTANTIATE_TEST_SUITE_P(Formats, StoredCampaign,
                         testing::Values(Sample{"format-1", "13.0"}, Sample{"format-2", "13.4"},
                                         Sample{"format-3", "13.4"}));

}  // namespace
}  // namespace warpdiff
