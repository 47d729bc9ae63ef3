#include "corpus/triage/examine.h"

#include <gmock/gmock.h>

#include "corpus/testing/planted_bugs.h"
#include "corpus/testing/small_kernel.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using End = Examination::End;

constexpr const char* kMaximumOfProduct = "out[0] = xor.u32(in[3], max.u32(mulhi.u32(in[0], in[1]), in[2]))";
constexpr const char* kNegatedMinimum = "out[1] = add.u32(min.u32(neg.u32(in[0]), in[1]), 5:u32)";

class Examine : public testing::Test {
 protected:
  Examine() {
    backend.test = [this](std::span<const Specimen> specimens, const std::string&, bool) {
      std::vector<Outcome> outcomes;
      for (const Specimen& specimen : specimens) outcomes.push_back(compiler(specimen));
      return outcomes;
    };
    backend.test_afresh = [this](const Specimen& specimen, const std::string&, bool) { return compiler(specimen); };
    backend.explain = [](const Specimen&, const Failure&) {
      return Explanation{"ptxas", {{"G", "-G", Verdict::kAgree}}};
    };
    backend.fingerprint = [](const Program&, const std::string&) { return Fingerprint(); };
    backend.should_stop = [] { return false; };
  }

  Examination examine(const Program& program) {
    const Specimen specimen = specimen_of(program).value();
    const Discoveries discoveries = {[this](Finding finding) { findings.push_back(std::move(finding)); },
                                     [](const KnownBug&) {}};
    return warpdiff::examine({specimen, {compiler(specimen), "O3"}, "a test"}, catalog, backend, discoveries);
  }

  std::vector<PlantedBug> bugs = {{"max.u32", "mulhi.u32"}, {"min.u32", "neg.u32"}};
  std::function<Outcome(const Specimen&)> compiler = [this](const Specimen& specimen) {
    return Outcome{is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  TriageBackend backend;
  Catalog catalog;
  std::vector<Finding> findings;
};

TEST_F(Examine, NamesTheOperationsThatMatterAndNoOthers) {
  examine(small_kernel(kMaximumOfProduct));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].title, "ptxas: wrong result for max(mulhi(a, b), c) on u32");
  EXPECT_EQ(count_statements(findings[0].reduced), 1);
  EXPECT_EQ(findings[0].reduced.shape.threads(), 1);
}

TEST_F(Examine, AProgramWithTwoBugsGivesTwoFindings) {
  const Examination examination = examine(small_kernel(std::string(kMaximumOfProduct) + "\n" + kNegatedMinimum));
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(examination.bugs, ElementsAre(findings[0].id, findings[1].id));
}

TEST_F(Examine, BugsBuriedInRandomProgramsGiveOneFindingEach) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const size_t which = seed % bugs.size();
    const Examination examination = examine(program_with(bugs[which], seed));
    ASSERT_GT(findings.size(), which);
    EXPECT_THAT(examination.bugs, testing::Contains(findings[which].id));
  }
  EXPECT_THAT(findings, SizeIs(2));
}

TEST_F(Examine, LearnsTheOtherOperationsThatShowABug) {
  bugs.push_back({"max.u32", "mul.u32"});
  examine(small_kernel(kMaximumOfProduct));
  Program sibling = small_kernel("out[0] = max.u32(mul.u32(in[0], in[1]), in[2])");
  Program stranger = small_kernel("out[0] = max.u32(add.u32(in[0], in[1]), in[2])");
  EXPECT_TRUE(catalog.knowledge()->to_avoid.avoid(sibling));
  EXPECT_FALSE(catalog.knowledge()->to_avoid.avoid(stranger));
}

TEST_F(Examine, BlamesAValueThatGoesWrongUnderManyConsumers) {
  for (const char* consumer : {"shr.u32", "and.u32", "div.u32", "rem.u32"}) bugs.push_back({consumer, "mulhi.u32"});
  examine(small_kernel(kMaximumOfProduct));
  examine(small_kernel("out[0] = rem.u32(mulhi.u32(in[0], in[1]), 7:u32)"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].title, HasSubstr("when using mulhi(a, b)"));
}

TEST_F(Examine, IdsDoNotDependOnTheProgramThatShowedTheBug) {
  examine(small_kernel(kNegatedMinimum));
  Catalog other;
  const Specimen specimen = specimen_of(small_kernel("u32 v\nv = neg.u32(in[3])\nout[0] = min.u32(v, in[2])")).value();
  EXPECT_THAT(
      warpdiff::examine({specimen, findings.at(0).failure}, other, backend, {[](const Finding&) {}, [](auto&) {}}).bugs,
      ElementsAre(findings[0].id));
}

TEST_F(Examine, WhatFreshProcessesDoNotShowIsFlaky) {
  backend.test_afresh = [](const Specimen&, const std::string&, bool) { return Outcome{}; };
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kFlaky);
  EXPECT_THAT(findings, IsEmpty());
  EXPECT_THAT(catalog.knowledge()->entries, IsEmpty());
}

TEST_F(Examine, ALaunchThatIsRefusedAccusesNobody) {
  compiler = [](const Specimen&) { return Outcome{Verdict::kInvalid}; };
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kFlaky);
  EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Examine, SuspectsTheInterpreterWhenNothingAgreesWithIt) {
  compiler = [](const Specimen& specimen) {
    return Outcome{families_of(specimen.program).contains("mulhi") ? Verdict::kMismatch : Verdict::kAgree};
  };
  backend.explain = [](const Specimen&, const Failure&) { return Explanation{"", {{"G", "-G", Verdict::kMismatch}}}; };
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kDisputed);
  EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Examine, GroupsCrashesByTheirSiteAndReducesWithoutLeavingIt) {
  compiler = [](const Specimen& specimen) {
    for (const char* family : {"max", "mulhi", "neg"}) {
      if (families_of(specimen.program).contains(family)) return Outcome{Verdict::kCompilerCrash, family};
    }
    return Outcome{Verdict::kCompiled};
  };
  for (const char* body : {kMaximumOfProduct, kNegatedMinimum, "out[0] = max.u32(in[0], 3:u32)"}) {
    examine(small_kernel(body));
  }
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(families_of(findings[0].reduced), ElementsAre("max"));
}

TEST_F(Examine, WhenTimeIsUpFilesOnlyANewCrash) {
  backend.should_stop = [] { return true; };
  EXPECT_EQ(examine(small_kernel(kNegatedMinimum)).end, End::kInterrupted);
  compiler = [](const Specimen&) { return Outcome{Verdict::kCompilerCrash, "here"}; };
  EXPECT_EQ(examine(small_kernel(kNegatedMinimum)).end, End::kExplained);
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kInterrupted);
  EXPECT_THAT(findings, SizeIs(1));
}

constexpr const char* kLoop = "i32 i\nfor (i = 0; i < 300; i += 1) {\nout[0] = add.u32(out[0], in[0])\n}";

TEST_F(Examine, TurnsAHangIntoAWrongValueWhereItCan) {
  compiler = [](const Specimen& specimen) {
    const Labels constructs = constructs_of(specimen.program);
    if (constructs.contains("jump")) return Outcome{Verdict::kMismatch};
    return Outcome{constructs.contains("loop") ? Verdict::kHang : Verdict::kAgree};
  };
  examine(small_kernel(kLoop));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].failure.outcome.verdict, Verdict::kMismatch);
}

TEST_F(Examine, RationsHangingLaunches) {
  int hangs = 0;
  compiler = [&](const Specimen&) {
    ++hangs;
    return Outcome{Verdict::kHang};
  };
  examine(small_kernel(kLoop));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_LE(hangs, 16);
}

}  // namespace
}  // namespace warpdiff
