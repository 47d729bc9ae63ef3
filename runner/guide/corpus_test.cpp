#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/coverage.h"
#include "corpus/mine/cover.h"
#include "corpus/mine/shortlist.h"
#include "corpus/store/corpus_pruning.h"
#include "corpus/store/files.h"
#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Entries = std::vector<CorpusEntry>;

// Of a kind that guides.
CompilerFeature form(uint32_t number) { return static_cast<uint32_t>(FactKind::kSassForm) << kFactHashBits | number; }

Entries entries(uint32_t first, uint32_t count, size_t bytes = 10) {
  Entries made;
  for (uint32_t number = first; number < first + count; ++number) {
    made.push_back({std::string(bytes, 'x') + "\n\"",
                    {form(number), 0x8fffffff},
                    Verdict::kAgree,
                    fmt::format("seed {}", number)});
  }
  return made;
}

class Corpus : public testing::Test {
 protected:
  Entries read() {
    Entries all;
    while (const std::optional<Segment> segment = reader_.next()) {
      EXPECT_EQ(segment->coverage_key, coverage_key_);
      all.insert(all.end(), segment->entries.begin(), segment->entries.end());
    }
    return all;
  }

  void write_apart(Entries some) {
    CorpusWriter(scratch_.path(), coverage_key_).write({coverage_key_, std::move(some)});
  }
  std::vector<fs::path> files() { return entries_of(scratch_ / "corpus"); }

  ScratchFolder scratch_;
  const CoverageKey coverage_key_ = {"13.0", 90, "O3"};
  std::vector<std::string> warnings_;
  CorpusReader reader_{scratch_.path(), [this](const std::string& warning) { warnings_.push_back(warning); }};
  CorpusWriter writer_{scratch_.path(), coverage_key_};
};

TEST_F(Corpus, GivesEachEntryOnceWhileWritersGoOn) {
  EXPECT_THAT(read(), IsEmpty());
  writer_.write({coverage_key_, entries(0, 3)});
  EXPECT_EQ(read(), entries(0, 3));
  writer_.write({coverage_key_, entries(3, 2)});
  write_apart(entries(5, 4));
  EXPECT_EQ(read(), entries(3, 6));
  EXPECT_THAT(read(), IsEmpty());
  EXPECT_EQ(files().size(), 2);
  EXPECT_EQ(count_corpus(scratch_.path()), 9);
}

TEST_F(Corpus, PacksManyEntriesIntoFewFiles) {
  writer_.write({coverage_key_, entries(0, 1000, 2000)});
  EXPECT_THAT(files().size(), AllOf(testing::Gt(1), testing::Lt(10)));
  EXPECT_EQ(count_corpus(scratch_.path()), 1000);
  EXPECT_TRUE(read() == entries(0, 1000, 2000));
}

TEST_F(Corpus, IgnoresTheRevisionThatAKilledWriterLeft) {
  writer_.write({coverage_key_, entries(0, 2)});
  const fs::path old = files().front();
  const std::string text = file_text(old);
  writer_.write({coverage_key_, entries(2, 1)});
  write_file(old, text);
  write_file(temporary_beside(old), "{");
  EXPECT_EQ(count_corpus(scratch_.path()), 3);
  EXPECT_EQ(read(), entries(0, 3));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Corpus, NamesAndSkipsWhatIsDamagedOrNewer) {
  for (uint32_t number = 0; number < 3; ++number) write_apart(entries(number, 1));
  fs::resize_file(files()[0], 40);
  fs::rename(files()[1], fs::path(files()[1]).replace_extension(".json"));
  write_file(files()[1], R"({"format": 99})");
  EXPECT_EQ(read(), entries(2, 1));
  EXPECT_THAT(read(), IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr(files()[0].string()), HasSubstr("newer")));
}

TEST_F(Corpus, PruningDropsWhatLaterPassingProgramsReplaceAndKeepsEveryFeature) {
  const Entries old = {{"replaced", {form(1), form(2)}, Verdict::kAgree},
                       {"needed", {form(2), form(3)}, Verdict::kAgree}};
  const Entries late = {{"passes", {form(1), form(2)}, Verdict::kAgree}, {"fails", {form(3)}, Verdict::kMismatch}};
  write_apart(old);
  write_apart(late);
  const CoverageKey other = {"13.4", 90, "O3"};
  CorpusWriter(scratch_.path(), other).write({other, {{"of another compiler", {form(3)}, Verdict::kAgree}}});
  EXPECT_FALSE(is_pruning_due(scratch_.path()));
  prune_corpus(scratch_.path());
  EXPECT_THAT(reader_.next().value().entries, ElementsAre(old[1]));
  EXPECT_EQ(reader_.next().value().entries, late);
  EXPECT_EQ(count_corpus(scratch_.path()), 4);
}

TEST_F(Corpus, AWriterGoesOnAfterItsOpenSegmentWasPruned) {
  const Entries twice = {entries(0, 1).front(), entries(0, 1).front()};
  writer_.write({coverage_key_, twice});
  prune_corpus(scratch_.path());
  EXPECT_EQ(count_corpus(scratch_.path()), 1);
  writer_.write({coverage_key_, entries(1, 1)});
  EXPECT_EQ(read().back(), entries(1, 1).front());
}

TEST_F(Corpus, ReadsAndCompressesThePlainFilesOfEarlierReleases) {
  const std::string text(5000, 'x');
  write_file(scratch_ / "corpus/0001-aa.3.1.json",
             fmt::format(R"({{"format": 1, "toolkit": "13.0", "arch": 90, "build": "O3", "reached": {{}}, "entries":
               [{{"program": "{}", "features": "{:08x}", "verdict": "agree", "origin": "seed 1"}}]}})",
                         text, form(1)));
  const Entries stored = {{text, {form(1)}, Verdict::kAgree, "seed 1"}};
  EXPECT_EQ(CorpusReader(scratch_.path(), {}).next().value().entries, stored);
  prune_corpus(scratch_.path());
  EXPECT_EQ(files().front().filename(), "0001-aa.3.1.zst");
  EXPECT_LT(fs::file_size(files().front()), 500);
  EXPECT_EQ(read(), stored);
}

TEST(Shortlist, HoldsLittleOfALargeCorpusAndStillTheRichestAndEveryFeature) {
  for (const size_t most_tests : {size_t{1}, SIZE_MAX}) {
    Shortlist shortlist({}, most_tests, 5000);
    shortlist.add({"rich", {form(0), form(1), form(2), form(1000)}, Verdict::kAgree}, true);
    for (uint32_t number = 0; number < 3000; ++number) shortlist.add(entries(number % 300, 1, 100).front(), true);
    EXPECT_EQ(shortlist.programs(), 3001);
    EXPECT_EQ(shortlist.features().size(), 302);
    const Entries held = shortlist.take();
    EXPECT_EQ(held.front().text, "rich");
    EXPECT_LT(held.size(), most_tests == 1 ? 50 : 700);
    std::vector<CompilerFeatures> sets;
    for (const CorpusEntry& entry : held) sets.push_back(entry.features);
    EXPECT_EQ(union_of(sets) == shortlist.features(), most_tests > 1);
  }
}

TEST_F(Corpus, KeepsAnEarlierReleasesProgramsWithTheirGuidingFeatures) {
  const CompilerFeature pair = static_cast<uint32_t>(FactKind::kSassPair) << kFactHashBits;
  write_apart({{"text", {form(1), pair}, Verdict::kAgree, "seed 1"}});
  EXPECT_THAT(read().at(0).features, ElementsAre(form(1)));
}

TEST_F(Corpus, WantsAPassingProgramForAFeatureThatOnlyAFailingOneHas) {
  Coverage coverage(coverage_key_);
  coverage.keep({"fails", {form(1)}, Verdict::kMismatch, "seed 1"});
  EXPECT_TRUE(coverage.lacks_holder({form(1)}));
  coverage.keep({"passes", {form(1)}, Verdict::kAgree, "seed 2"});
  EXPECT_FALSE(coverage.lacks_holder({form(1)}));
}

TEST_F(Corpus, RestoresEachStrategysCoverageUnderTheSameYardstickOnly) {
  Coverage first(coverage_key_);
  EXPECT_EQ(first.reach("random", {form(1), form(2), form(3)}), 3);
  EXPECT_EQ(first.reach("guided", {form(2), form(3)}), 0);
  EXPECT_EQ(first.reach("guided", {form(3), form(4)}), 1);
  writer_.write(first.take_news());
  EXPECT_THAT(first.take_news().reached, IsEmpty());

  const Segment stored = reader_.next().value();
  Coverage same(coverage_key_);
  same.recall(stored);
  EXPECT_THAT(same.counts(),
              ElementsAre(testing::Pair("all", 4), testing::Pair("guided", 3), testing::Pair("random", 3)));
  Coverage other({"13.2", 90, "O3"});
  other.recall(stored);
  EXPECT_EQ(other.reach("random", {form(1)}), 1);
}

}  // namespace
}  // namespace warpdiff
