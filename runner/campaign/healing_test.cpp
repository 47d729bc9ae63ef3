#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "generator/rng.h"
#include "runner/testing/campaigns.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// As a power cut, a full disk and a bad sector leave a file.
std::string damaged(std::string text, Rng& rng) {
  const uint32_t way = rng.below(3);
  const size_t place = rng.below(text.size() / 2 + 1);
  if (way == 0) return "";
  if (way == 1) return text.substr(0, place);
  return text.replace(place, text.size() / 4, text.size() / 4, '\0');
}

// By the folder that they are in, and by their name unless that is made of an id.
std::map<std::string, std::vector<fs::path>> files_by_kind(const fs::path& root) {
  std::map<std::string, std::vector<fs::path>> kinds;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const fs::path file = relative(entry.path(), root);
    const std::string top = *file.begin();
    if (entry.is_regular_file()) kinds[top == "findings" ? file.filename().string() : top].push_back(file);
  }
  for (auto& [kind, files] : kinds) std::ranges::sort(files);
  return kinds;
}

std::set<std::string> listed_in(const JsonRun& run) {
  std::set<std::string> ids;
  for (const nlohmann::json& bug : run["findings"]) {
    ids.insert(bug.at("id"));
    ids.merge(bug.at("aliases").get<std::set<std::string>>());
  }
  return ids;
}

class Healing : public testing::TestWithParam<std::string> {
 protected:
  // Wrong code cannot show without a GPU, so only the store itself can bring such a bug back.
  [[nodiscard]] JsonRun resume() const { return JsonRun(on_fake_compiler({"fuzz", root_, "--programs=0"})); }

  ScratchFolder scratch_;
  const FakeNvrtc compiler_{""};
  const fs::path root_ = scratch_ / "campaign";
};

TEST_P(Healing, WhicheverKindOfFileIsDamagedTheNextRunListsEveryBug) {
  const fs::path sound = "runner/campaign/testdata/" + GetParam();
  const std::set<std::string> bugs = listed_in(JsonRun({"report", sound}));
  ASSERT_FALSE(bugs.empty());
  Rng rng(18);
  for (const auto& [kind, files] : files_by_kind(sound)) {
    remove_all(root_);
    fs::copy(sound, root_, fs::copy_options::recursive);
    const fs::path file = root_ / rng.pick(files);
    const std::string remains = damaged(file_text(file), rng);
    SCOPED_TRACE(fmt::format("{} with {} bytes", file.string(), remains.size()));
    write_file(file, remains);

    const JsonRun run = resume();
    ASSERT_EQ(run.exit_status, 1) << run.errors;
    EXPECT_THAT(run.errors, testing::Not(HasSubstr("json.exception")));
    EXPECT_EQ(listed_in(run), bugs);
    EXPECT_EQ(listed_in(JsonRun({"report", root_})), bugs);
    if (kind != "campaign.json" && kind != "finding.json") continue;
    EXPECT_THAT(run.errors, HasSubstr("has been written again"));
    EXPECT_EQ(file_text(file.parent_path() / ("." + kind + ".damaged")), remains);
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, Healing, testing::Values("single-run", "format-1", "format-2", "format-3"));

TEST(DamagedMark, LocksNobodyOutButAnotherProgramsFileIsLeftAlone) {
  ScratchFolder scratch;
  fs::copy("runner/campaign/testdata/format-2", scratch / "ours", fs::copy_options::recursive);
  write_file(scratch / "ours/campaign.json", "");
  const JsonRun report({"report", scratch / "ours"});
  EXPECT_THAT(report.errors, HasSubstr("campaign.json is damaged"));
  EXPECT_FALSE(report["findings"].empty());

  const fs::path foreign = scratch.write("theirs/campaign.json", R"({"slogan": "Buy"})");
  EXPECT_EQ(run_warpdiff({"fuzz", foreign.parent_path(), "--programs=0", "--compile-only"}).exit_status, 2);
  EXPECT_EQ(file_text(foreign), R"({"slogan": "Buy"})");
}

}  // namespace
}  // namespace warpdiff
