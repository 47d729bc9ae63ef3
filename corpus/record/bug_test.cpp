#include "corpus/record/bug.h"

#include <gmock/gmock.h>

#include "corpus/record/standing.h"
#include "corpus/testing/made_up_cases.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Ground = Link::Ground;

class Bugs : public testing::Test {
 protected:
  Bugs() {
    for (const char* id : {"a", "b", "c"}) ledger_.add(made_up_case(id));
  }

  void link(const char* one, const char* other, Ground ground, bool is_same = true) {
    ledger_.add(Link{one, other, ground, "", is_same, ++time_});
  }
  void see(const char* id, const Setting& setting, Verdict verdict) {
    ledger_.add(Sighting{id, setting, {verdict}, ++time_});
  }
  void see_all(const Setting& setting, Verdict verdict) {
    for (const char* id : {"a", "b", "c"}) see(id, setting, verdict);
  }

  Ledger ledger_;
  int64_t time_ = 0;
};

TEST_F(Bugs, TheFirstAnnouncementNamesTheBugAndTheOthersStayItsIds) {
  ledger_.add(Announcement{.id = "theirs", .case_id = "a", .is_foreign = true});
  ledger_.add(Announcement{.id = "first", .case_id = "c"});
  ledger_.add(Announcement{.id = "second", .case_id = "b"});
  link("a", "b", Ground::kExperiment);
  link("b", "c", Ground::kExperiment);
  const std::vector<Bug> bugs = bugs_in(ledger_);
  ASSERT_EQ(bugs.size(), 1);
  EXPECT_EQ(bugs[0].first().id, "first");
  EXPECT_TRUE(bugs[0].has_id("second"));
}

TEST_F(Bugs, ALinkIsUndoneByALaterOneUnlessItIsAUsers) {
  link("a", "b", Ground::kExperiment);
  link("b", "a", Ground::kExperiment, false);
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a", "b", "c"));
  link("a", "b", Ground::kUser);
  link("a", "b", Ground::kIdentity, false);
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a b", "c"));
}

TEST_F(Bugs, WhatAUserSeparatesNoDetourJoins) {
  link("a", "c", Ground::kIdentity);
  link("c", "b", Ground::kIdentity);
  link("a", "b", Ground::kUser, false);
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a c", "b"));
}

TEST_F(Bugs, AToolkitThatFixesOnlyOneCaseSplitsAllButIdenticalOnes) {
  link("a", "b", Ground::kExperiment);
  link("a", "c", Ground::kIdentity);
  see("a", on_toolkit("13.4"), Verdict::kMismatch);
  see("c", on_toolkit("13.4"), Verdict::kAgree);
  see("b", on_toolkit("13.4"), Verdict::kCompilerError);
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a b c"));
  see("b", on_toolkit("13.4"), Verdict::kAgree);
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a c", "b"));
}

TEST_F(Bugs, OneKernelIsOneBugWhateverItsInputsAndHoweverItFails) {
  Case again = *made_up_case("d", Verdict::kCompilerCrash);
  ledger_.add(seal(again));
  again.id = "e";
  again.program.globals.front().fill.seed = 99;
  again.failure.outcome.verdict = Verdict::kCompilerError;
  ledger_.add(seal(again));
  EXPECT_THAT(groups_in(ledger_), ElementsAre("a", "b", "c", "d e"));
}

TEST_F(Bugs, IsFixedOnlyWhereEveryCaseHasRunAndIsRight) {
  const Setting newer = on_toolkit("13.4");
  see("a", newer, Verdict::kAgree);
  see("b", newer, Verdict::kAgree);
  for (const Verdict verdict : {Verdict::kCompiled, Verdict::kCompilerCrash, Verdict::kInvalid}) {
    see("c", newer, verdict);
    EXPECT_EQ(standing_in(newer, ledger_), Standing::kNotTried);
  }
  see("c", newer, Verdict::kFault);
  EXPECT_EQ(standing_in(newer, ledger_), Standing::kPresent);
  see("c", newer, Verdict::kAgree);
  EXPECT_EQ(standing_in(newer, ledger_), Standing::kFixed);
}

TEST_F(Bugs, ARegressionIsNotFixedInTheOlderToolkitNorOnAnotherArchitecture) {
  see_all(on_toolkit("12.9"), Verdict::kAgree);
  see_all(on_toolkit("13.2"), Verdict::kMismatch);
  see_all(on_toolkit("13.4", 80), Verdict::kAgree);
  EXPECT_THAT(toolkit_history(standings_of(ledger_)),
              testing::FieldsAre(ElementsAre("13.2"), IsEmpty(), ElementsAre("12.9")));
  see_all(on_toolkit("13.10"), Verdict::kAgree);
  EXPECT_THAT(toolkit_history(standings_of(ledger_)).fixed, ElementsAre("13.10"));
}

TEST(Standing, ACrashThatBecomesAnErrorIsPresentAndCompilingClearsNoWrongCode) {
  EXPECT_EQ(standing_of(Verdict::kCompilerError, Verdict::kCompilerCrash), Standing::kPresent);
  EXPECT_EQ(standing_of(Verdict::kCompiled, Verdict::kCompilerCrash), Standing::kFixed);
  EXPECT_EQ(standing_of(Verdict::kInvalid, Verdict::kCompilerCrash), Standing::kNotTried);
  EXPECT_EQ(standing_of(Verdict::kCompiled, std::nullopt), Standing::kNotTried);
}

}  // namespace
}  // namespace warpdiff
