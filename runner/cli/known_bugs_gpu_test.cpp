#include <fmt/format.h>
#include <gmock/gmock.h>

#include <thread>

#include "corpus/store/files.h"
#include "generator/gen/generate.h"
#include "generator/text/text.h"
#include "runner/replay/replay.h"
#include "runner/testing/bury.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

struct Known {
  const char* file;
  const char* bug;
  const char* verdict;
  const char* stage;
};

constexpr auto kKnown = std::to_array<Known>({
    {"min3_negated", "min3", "mismatch", "ptxas"},
    {"mul24_square_max", "mul24", "mismatch", "optimiser"},
    {"mul24_square_shift", "mul24", "mismatch", "optimiser"},
    {"mulhi_sub_shift", "mulhi", "mismatch", "ptxas"},
    {"packed_add_narrow", "packed", "mismatch", "ptxas"},
    {"two_entry_loop_crash", "crash", "compiler-crash", "ptxas"},
});

class KnownBugsGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    SKIP_UNLESS_NVRTC_13_0();
    if (test_gpus().gpus.front().arch != 90) GTEST_SKIP() << "needs sm_90";
  }
};

TEST_F(KnownBugsGpu, ReplayGivesEachVerdictAndStage) {
  const JsonRun run({"replay", "runner/testdata/known-bugs"});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  ASSERT_EQ(run.lines.size(), 2 * kKnown.size());
  for (size_t line = 0; line < run.lines.size(); ++line) {
    EXPECT_EQ(run.lines[line]["verdict"], kKnown[line / 2].verdict) << run.lines[line];
    EXPECT_EQ(run.lines[line]["stage"], kKnown[line / 2].stage) << run.lines[line];
  }
}

// Writes programs that pass by themselves and fail with the bug in them.
void write_burials(const Known& known, uint64_t seed, const std::filesystem::path& folder, const Testbed& testbed) {
  constexpr int kBurials = 20;
  Harness harness(testbed);
  const auto verdict_of = [&](const Program& program) {
    return name_of(compare_builds({program}, harness).ruling.failure.outcome.verdict);
  };
  const Program bug = known_bug(known.file);
  int written = 0;
  for (const uint64_t end = seed + 10 * kBurials; written < kBurials && seed < end; ++seed) {
    const Program host = generate(seed, generation_options()).program;
    const Program program = buried(bug, host, seed);
    if (verdict_of(program) != known.verdict || verdict_of(host) != "agree") continue;
    write_file(folder / fmt::format("{}-{}.wd", known.file, ++written), print(program));
  }
  EXPECT_EQ(written, kBurials) << known.file;
}

TEST_F(KnownBugsGpu, BuriedInRandomProgramsTheyAreGroupedByCause) {
  const ScratchFolder scratch;
  const Testbed testbed = Testbed{test_toolkit(), 90, {&mode_named("O3")}, test_gpus().gpus.front()}.fresh();
  {
    std::vector<std::jthread> writers;
    for (const Known& known : kKnown)
      writers.emplace_back(write_burials, known, 1000 * writers.size(), scratch / "in", testbed);
  }
  const JsonRun run({"reduce", scratch / "in", "-o", scratch / "out"});
  ASSERT_EQ(run.lines.size(), 20 * kKnown.size()) << run.errors;
  std::map<std::string, std::set<std::string>> bugs_by_finding;
  for (const auto& line : run.lines) {
    const std::string name = std::filesystem::path(line["target"].get<std::string>()).filename();
    const Known& known = *std::ranges::find_if(kKnown, [&](const Known& one) { return name.starts_with(one.file); });
    EXPECT_EQ(line["verdict"], known.verdict) << line;
    for (const std::filesystem::path folder : line["folders"]) bugs_by_finding[folder.filename()].insert(known.bug);
  }
  std::cout << run_warpdiff({"report", scratch / "out"}).output;
  std::vector<std::set<std::string>> buried_in_each;
  const JsonRun report({"report", scratch / "out"});
  for (const auto& bug : report["findings"]) {
    buried_in_each.push_back(bugs_by_finding[bug["id"]]);
    for (const std::string alias : bug["aliases"]) buried_in_each.back().merge(bugs_by_finding[alias]);
  }
  using Names = std::set<std::string>;
  EXPECT_THAT(buried_in_each, testing::UnorderedElementsAre(Names{"min3"}, Names{"mul24"}, Names{"mulhi"},
                                                            Names{"packed"}, Names{"crash"}));
}

}  // namespace
}  // namespace warpdiff
