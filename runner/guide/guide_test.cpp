#include "runner/guide/guide.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>

#include "corpus/store/campaign_folder.h"
#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/seeds/seed_classes.h"
#include "generator/sweep/sweep.h"
#include "generator/text/text.h"
#include "runner/guide/breed.h"
#include "runner/testing/command.h"

namespace warpdiff {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

std::string text_of_seed(uint64_t seed, std::string_view features = "") {
  return print(generate(seed, generation_options({}, features)).program);
}

// The one among this thread's children.
pid_t guide_process() {
  std::ifstream children("/proc/thread-self/children");
  for (pid_t pid = 0; children >> pid;) {
    if (file_text(fmt::format("/proc/{}/cmdline", pid)).find(kGuideRole) != std::string::npos) return pid;
  }
  throw std::runtime_error("no guide is running");
}

class Guides : public testing::Test {
 protected:
  Guide guide_for(std::string_view features = "") {
    return {scratch_.path(), coverage_key_, generation_options({}, features), [](const std::string&) {}};
  }

  std::set<std::string> parents_from(Guide& guide) {
    std::set<std::string> parents;
    for (const Parents& chosen : guide.choose(1000, 1, tally_)) parents.insert(chosen.parent);
    return parents;
  }

  void store(const CoverageKey& coverage_key, std::vector<CorpusEntry> entries) {
    CorpusWriter(scratch_.path(), coverage_key).write({coverage_key, std::move(entries)});
  }

  ScratchFolder scratch_;
  const CoverageKey coverage_key_ = {"13.0", 90, "O3"};
  Tally tally_;
};

TEST_F(Guides, KeepTheShortestProgramWithEachFeature) {
  Guide guide = guide_for();
  guide.teach({{"outdone by a shorter", {1}}, {"short", {1, 2}}, {"nothing new", {2}}, {"long but has more", {1, 3}}});
  EXPECT_THAT(parents_from(guide), AllOf(IsSupersetOf({"short", "long but has more"}), Not(Contains("nothing new")),
                                         Not(Contains("outdone by a shorter"))));
  EXPECT_THAT(guide.choose(100, 1, tally_), Contains(testing::Field(&Parents::donor, "short")));
}

TEST_F(Guides, StartFromSeedsFindingsAndWhatPassedInTheCorpus) {
  store(coverage_key_, {{text_of_seed(1), {1}}, {text_of_seed(2), {2}, Verdict::kMismatch}});
  store({"12.9", 90, "O3"}, {{text_of_seed(3), {1}}});
  const Program reduced = read_program("runner/testdata/known-bugs/min3_negated.wd");
  write_finding_folder(scratch_ / CampaignFolder::folder_of("a"),
                       {{"finding.json", "{}"}, {"reduced.wd", print(reduced)}});
  Guide guide = guide_for();
  EXPECT_THAT(parents_from(guide),
              AllOf(IsSupersetOf({text_of_seed(1), text_of_seed(3), print(reduced), print(seed_classes()[0].program)}),
                    Not(Contains(text_of_seed(2)))));
}

TEST_F(Guides, OfferOnlyParentsThatFitTheOptions) {
  store(coverage_key_, {{text_of_seed(1, "+float"), {1}}, {text_of_seed(1, "-float"), {2}}});
  Guide guide = guide_for("-float");
  EXPECT_THAT(parents_from(guide),
              AllOf(Contains(text_of_seed(1, "-float")), Not(Contains(text_of_seed(1, "+float")))));
}

TEST_F(Guides, AreRestartedAndTaughtAgain) {
  store(coverage_key_, {{text_of_seed(1), {1}}});
  Guide guide = guide_for();
  parents_from(guide);
  kill(guide_process(), SIGKILL);
  EXPECT_THAT(parents_from(guide), Contains(text_of_seed(1)));
  EXPECT_EQ(total(tally_.health), 1);
}

bool as_it_is(Program&) { return true; }

TEST(Breeding, CutsASweepKernelDownAndKnowsTheAnswer) {
  const GenerationOptions options = generation_options();
  Rng rng(1);
  Counts mutations;
  const Offspring child =
      Nursery(options).breed(std::array{Parents{print(Sweep(options).kernel(5))}}, 0, as_it_is, rng, mutations).value();
  EXPECT_LT(count_statements(child.generated.program), kChainsInKernel / 2);
  EXPECT_EQ(child.expected, digest_of(interpret(child.generated.program).outputs));
  EXPECT_EQ(mutations["tried"] - mutations["undefined"], 1);
}

TEST(Breeding, GivesNothingOfADamagedParentOrIfAllIsShunned) {
  Rng rng(1);
  Counts mutations;
  Nursery nursery(generation_options());
  const auto shun = [](Program&) { return false; };
  EXPECT_FALSE(nursery.breed(std::array{Parents{"warpdiff 1\nkern"}}, 0, as_it_is, rng, mutations));
  EXPECT_FALSE(nursery.breed(std::array{Parents{text_of_seed(1)}}, 1, shun, rng, mutations));
  EXPECT_EQ(mutations["failed"], 1);
  EXPECT_GT(mutations["shunned"], 0);
}

TEST(Novelty, FallsOnceAProgramIsCompiledAndWithUnrolling) {
  const Program program = generate(1, generation_options()).program;
  Novelty novelty;
  const double first = novelty.of(program);
  novelty.note(program);
  EXPECT_LT(novelty.of(program), 0.6 * first);

  Program unrolled = program;
  unrolled.kernel.body = {{Loop{.unroll = 8, .body = program.kernel.body}}};
  EXPECT_LT(novelty.of(unrolled), 0.5 * novelty.of(program));
}

TEST(GuidedCampaign, MutatesWithinTheFeaturesAndGoesOnFromItsCorpus) {
  const ScratchFolder scratch;
  const auto fuzz = [&](const char* programs) {
    return JsonRun({"fuzz", scratch / "c", "--strategy=guided", "--features=-float,+loops", "--compile-only",
                    "--builds=O3", "--jobs=1", "--programs", programs});
  };
  const JsonRun first = fuzz("8");
  const JsonRun second = fuzz("16");
  EXPECT_EQ(second["strategies"]["guided"]["programs"], 24);
  EXPECT_GT(second["mutations"]["tried"].get<int>() - first["mutations"].value("tried", 0), 0);
  EXPECT_GT(second["coverage"], first["coverage"]);
  EXPECT_EQ(second["strategies"]["guided"]["coverage"], second["coverage"]);
  EXPECT_FALSE(second["verdicts"].contains("invalid"));
  CorpusReader reader(scratch / "c", [](const std::string& warning) { ADD_FAILURE() << warning; });
  std::set<std::string> origins;
  while (const std::optional<Segment> segment = reader.next()) {
    for (const CorpusEntry& entry : segment->entries) {
      EXPECT_TRUE(fits(entry.text, generation_options({}, "-float,+loops"))) << entry.text;
      EXPECT_TRUE(origins.insert(entry.origin).second);
    }
  }
  EXPECT_EQ(origins.size(), count_corpus(scratch / "c"));
  EXPECT_GT(origins.size(), 8);
}

}  // namespace
}  // namespace warpdiff
