#include <gmock/gmock.h>

#include "corpus/store/files.h"
#include "corpus/store/stored_record.h"
#include "runner/testing/command.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

TEST(Catalogue, HasOneBugForEachFolder) {
  std::vector<std::string> folders;
  for (const std::filesystem::path& entry : entries_of("reports/findings")) {
    if (is_directory(entry)) folders.push_back(entry.filename());
  }
  std::vector<std::string> ids;
  for (const Bug& bug : catalogued_bugs()) {
    ids.push_back(bug.first().id);
    EXPECT_THAT(bug.evidence(), testing::Not(testing::IsEmpty())) << ids.back();
  }
  EXPECT_THAT(ids, testing::UnorderedElementsAreArray(folders));
}

TEST(Catalogue, ABugThatNeedsALaterTargetOrASuffixReplaysWithoutAFlag) {
  SKIP_UNLESS_NVRTC_13_0();
  for (const char* folder : {"reports/findings/compiler-crash-62745b6b", "reports/findings/compiler-crash-24e771d4"}) {
    EXPECT_EQ(JsonRun({"replay", folder, "--compile-only"})["standing"], "present") << folder;
  }
}

TEST(Catalogue, ItsBugsCanBeKnownFromTheStart) {
  SKIP_UNLESS_NVRTC_13_0();
  const ScratchFolder scratch;
  const JsonRun run({"fuzz", scratch / "new", "--known=builtin", "--compile-only", "--arch=sm_90", "--programs=0"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run["findings"], testing::IsEmpty());
  // Only those that stop a compile can be tried without a GPU.
  EXPECT_THAT(run.errors, testing::HasSubstr("known bugs: 11 still present, 3 gone"));
}

}  // namespace
}  // namespace warpdiff
