#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/coverage.h"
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
  write_file(files()[1], R"({"format": 99})");
  EXPECT_EQ(read(), entries(2, 1));
  EXPECT_THAT(read(), IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr(files()[0].string()), HasSubstr("newer")));
}

TEST_F(Corpus, StopsGrowingAtItsSize) {
  CorpusWriter small(scratch_.path(), coverage_key_, 1000);
  EXPECT_FALSE(small.write({coverage_key_, entries(0, 1000, 2000)}));
  EXPECT_EQ(files().size(), 1);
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
