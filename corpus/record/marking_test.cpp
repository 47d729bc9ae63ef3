#include "corpus/record/marking.h"

#include <gmock/gmock.h>

#include "corpus/testing/made_up_cases.h"
#include "generator/input_error.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;

class Marks : public testing::Test {
 protected:
  using enum Mark::Kind;

  // The first two are one bug by experiment.
  Marks() {
    for (const char* id : {"a", "b", "c"}) {
      record_.add(made_up_case(id));
      record_.add(Announcement{.id = id, .case_id = id});
    }
    record_.add(Link{"a", "b"});
  }

  void mark(const Marking& marking) { record_.add(news_of(marking, record_)); }
  [[nodiscard]] Bug first_bug() const { return bugs_in(record_).front(); }

  Ledger record_;
};

TEST_F(Marks, TheLatestStatusOfAnyOfABugsFindingsHolds) {
  EXPECT_EQ(first_bug().status().kind, kOpen);
  mark({"a", kIgnored});
  mark({"b", kFiled, "4711"});
  EXPECT_EQ(describe(first_bug().status()), "filed: 4711");
  EXPECT_EQ(bugs_in(record_).back().status().kind, kOpen);
  mark({"a", kOpen});
  EXPECT_EQ(describe(first_bug().status()), "open");
}

TEST_F(Marks, ADuplicateIsListedUnderTheOtherEvenIfItCameFirst) {
  mark({"b", kSeparate});
  mark({"a", kIgnored});
  mark({"a", kDuplicate, "", "c"});
  EXPECT_THAT(groups_in(record_), ElementsAre("a c", "b"));
  EXPECT_EQ(first_bug().first().id, "c");
  EXPECT_EQ(first_bug().status().kind, kOpen);
}

TEST_F(Marks, SeparateAndDuplicateUndoEachOther) {
  mark({"c", kDuplicate, "", "a"});
  EXPECT_THAT(groups_in(record_), ElementsAre("a b c"));
  mark({"c", kSeparate});
  record_.add(Link{"c", "b", Link::Ground::kIdentity, "a later experiment", true, INT64_MAX});
  EXPECT_THAT(groups_in(record_), ElementsAre("a b", "c"));
  mark({"c", kDuplicate, "", "a"});
  EXPECT_THAT(groups_in(record_), ElementsAre("a b c"));
}

TEST_F(Marks, ThatMakeNoSenseAreRefused) {
  for (const Marking& bad : std::vector<Marking>{{"z", kFiled},
                                                 {"a", kFiled, "", "b"},
                                                 {"a", kDuplicate},
                                                 {"a", kDuplicate, "", "a"},
                                                 {"a", kDuplicate, "", "z"},
                                                 {"c", kSeparate}}) {
    EXPECT_THROW(mark(bad), InputError) << bad.id << ' ' << name_of(bad.kind);
  }
}

}  // namespace
}  // namespace warpdiff
