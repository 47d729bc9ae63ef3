#include "corpus/dedup/same_bug.h"

#include <gmock/gmock.h>

#include "corpus/dedup/related.h"
#include "corpus/store/files.h"
#include "corpus/store/record_json.h"
#include "corpus/store/stored_record.h"
#include "corpus/testing/made_up_cases.h"

namespace warpdiff {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::SizeIs;

bool are_joined(const DedupEvidence& one, const DedupEvidence& other, const Outcome& ours = {Verdict::kMismatch},
                const Outcome& theirs = {Verdict::kMismatch}) {
  Ledger ledger;
  for (const auto& [id, evidence, outcome] : {std::tuple("one", one, ours), std::tuple("other", other, theirs)}) {
    ledger.add(made_up_case(id));
    ledger.add(Sighting{id, on_toolkit("13.4"), outcome, 0, std::make_shared<DedupEvidence>(evidence)});
  }
  return !links_between(ledger, ledger).empty();
}

DedupEvidence cured_by_hiding(std::vector<std::string> producer, const std::string& consumer) {
  return {
      .stage = "ptxas", .ptx = {"popc.32", consumer}, .cures = {{Remedy::kOpaque, {consumer}, std::move(producer)}}};
}

// A high product that is wrong under a maximum, a shift and a division.
DedupEvidence culprit() {
  DedupEvidence evidence = cured_by_hiding({"mulhi.u32"}, "max.u32");
  evidence.culprit_cures = {{Remedy::kOpaque, {kAnyConsumer, "shr.u32", "div.u32"}, {"mulhi.u32"}}};
  return evidence;
}

TEST(SameCure, AStandInJoinsTwoCasesUnlessItIsACulpritOfItsOwn) {
  DedupEvidence product = cured_by_hiding({"mul.u32", "mulhi.u32"}, "max.u32");
  product.ptx.insert("mul.lo.32");
  EXPECT_TRUE(are_joined(product, cured_by_hiding({"mulhi.u32"}, "max.u32")));
  EXPECT_FALSE(are_joined(product, culprit()));
}

TEST(SameCure, SeesThroughAChangeOfWidthButThroughNoOtherOperation) {
  const auto through = [](const std::string& carrier) {
    return DedupEvidence{
        .stage = "ptxas",
        .cures = {{Remedy::kOpaque, {"cvt.f32.u32"}, {carrier}}, {Remedy::kOpaque, {carrier}, {"abs.i16"}}}};
  };
  const DedupEvidence direct = cured_by_hiding({"abs.i32"}, "cvt.f32.u32");
  EXPECT_TRUE(are_joined(direct, through("cvt.u32.i16")));
  EXPECT_FALSE(are_joined(direct, through("neg.u32")));
}

TEST(SameCure, OneCureAmongOthersJoinsOnlyCasesThatBothNeedALoop) {
  DedupEvidence part = cured_by_hiding({"add.u32"}, "cvt.i64.i32");
  DedupEvidence whole = part;
  whole.cures.push_back({Remedy::kOpaque, {"mul.i64"}, {"popc.u32"}});
  EXPECT_FALSE(are_joined(part, whole));
  part.constructs = whole.constructs = {"loop"};
  EXPECT_TRUE(are_joined(part, whole));
}

TEST(SameCure, AnUncommonOperationJoinsCasesThatNeedTheSameConstantBesideAnyResult) {
  const auto shift_of = [](Word constant, const std::string& count) {
    DedupEvidence evidence = cured_by_hiding({count}, "shl128_hi.u64");
    evidence.cures.push_back({Remedy::kOpaque, {"shl128_hi.u64"}, {constant_label(constant)}});
    return evidence;
  };
  EXPECT_TRUE(are_joined(shift_of(1, "and.u32"), shift_of(1, "rem.u32")));
  EXPECT_FALSE(are_joined(shift_of(1, "and.u32"), shift_of(0, "rem.u32")));
}

TEST(SameCure, TheFormatOfHalvesAndWhichOfAPairIsTakenMakeNoDifference) {
  const DedupEvidence low = cured_by_hiding({"ptx_low_f16.u32"}, "ptx_max_f16.u16");
  EXPECT_TRUE(are_joined(low, cured_by_hiding({"ptx_high_bf16.u32"}, "ptx_min_bf16.u16")));
  EXPECT_FALSE(are_joined(low, cured_by_hiding({"ptx_high_bf16.u32"}, "ptx_mul_rn_bf16.u16")));
  EXPECT_FALSE(are_joined(low, cured_by_hiding({"ptx_high_bf16.u32"}, "ptx_max.u16")));
}

TEST(SameCure, WrongIndicesAreOneBugIfTheirArithmeticIsPlainAndOfOneWidth) {
  const auto index_of = [](const std::string& producer, const std::string& ptx) {
    return DedupEvidence{.stage = "ptxas",
                         .ptx = {"add.64", ptx},
                         .cures = {{Remedy::kOpaque, {"add.i64"}, {producer}}, {Remedy::kOpaque, {kInIndex}}}};
  };
  const DedupEvidence sum = index_of("add.u16", "add.16");
  EXPECT_TRUE(are_joined(sum, index_of("or.i16", "or.16")));
  EXPECT_FALSE(are_joined(sum, index_of("or.i32", "or.32")));
  EXPECT_FALSE(are_joined(sum, index_of("min.i16", "min.16")));
  DedupEvidence as_a_value = index_of("or.i16", "or.16");
  as_a_value.cures.pop_back();
  EXPECT_FALSE(are_joined(sum, as_a_value));
}

TEST(SameCure, APairWithTheSameTwoConstantsIsOneBugWhateverSurroundsIt) {
  const auto negated_choice = [](Word if_true, Cure beside) {
    DedupEvidence evidence = cured_by_hiding({"select.f32"}, "neg.f32");
    for (const Word bits : {if_true, Word{0}})
      evidence.cures.push_back({Remedy::kOpaque, {"select.f32"}, {constant_label(bits)}});
    evidence.cures.push_back(std::move(beside));
    return evidence;
  };
  const Cure tested = {Remedy::kOpaque, {"select.f32"}, {"isnan.f32"}};
  const Cure added = {Remedy::kOpaque, {"add.f32"}, {"neg.f32"}};
  EXPECT_TRUE(are_joined(negated_choice(7, tested), negated_choice(7, added)));
  EXPECT_FALSE(are_joined(negated_choice(7, tested), negated_choice(9, added)));
}

TEST(SameCure, AllOperationsWithACarryCountAsOneIfEveryCureMatches) {
  const DedupEvidence borrow = cured_by_hiding({"neg.u32"}, "ptx_subc.u32");
  EXPECT_TRUE(are_joined(borrow, cured_by_hiding({"neg.u32"}, "ptx_mad_hi_cc.u32")));
  EXPECT_FALSE(are_joined(borrow, cured_by_hiding({"neg.u32"}, "ptx_mad_hi.u32")));
}

TEST(SameWrongInstruction, SaysNothingOfACaseWithoutTheIntrinsicThatTheOtherNeeds) {
  const DedupEvidence plain = {.stage = "ptxas", .ptx = {"min.32"}, .twins = {{.sass = {.removed = {"VIMNMX 0 ri"}}}}};
  DedupEvidence hinted = plain;
  hinted.constructs = {"cache hint"};
  EXPECT_TRUE(are_joined(plain, hinted));
  hinted.cures = {{Remedy::kFallback, {"annotated.load"}}};
  EXPECT_FALSE(are_joined(plain, hinted));
}

TEST(SameWrongInstruction, ACulpritOfOneInstructionIsTheSameAtAnyWidth) {
  const auto blaming = [](const std::string& ptx) { return DedupEvidence{.stage = "ptxas", .culprit = {ptx}}; };
  EXPECT_TRUE(are_joined(blaming("abs.16"), blaming("abs.32")));
  EXPECT_FALSE(are_joined(blaming("abs.16"), blaming("neg.16")));
  EXPECT_FALSE(are_joined(blaming("cvt.rn.f32.16"), blaming("cvt.rn.f32.32")));
}

TEST(SameCure, HidingAValueIsOneCureWhicheverSelectorItTakes) {
  const DedupEvidence hidden = cured_by_hiding({"neg.u32"}, "min.u32");
  DedupEvidence other = hidden;
  other.cures.front().remedy = Remedy::kOpaqueLane;
  EXPECT_TRUE(are_joined(hidden, other));
  other.cures.front().remedy = Remedy::kNoUnroll;
  EXPECT_FALSE(are_joined(hidden, other));
}

TEST(SameCure, AtAnotherWidthEveryCureMustMatch) {
  const DedupEvidence narrow = cured_by_hiding({"neg.u32"}, "min.u32");
  DedupEvidence wide = cured_by_hiding({"neg.u64"}, "min.u64");
  EXPECT_TRUE(are_joined(narrow, wide));
  wide.cures.push_back({Remedy::kOpaque, {"neg.u64"}, {"mul.u64"}});
  EXPECT_FALSE(are_joined(narrow, wide));
}

TEST(SameCure, FloatsHaveWidthsTooButAreNoIntegers) {
  const DedupEvidence narrow = cured_by_hiding({"neg.f32"}, "min.f32");
  EXPECT_TRUE(are_joined(narrow, cured_by_hiding({"neg.f64"}, "min.f64")));
  EXPECT_FALSE(are_joined(narrow, cured_by_hiding({"neg.u32"}, "min.u32")));
}

TEST(SameCure, ACulpritIsKnownAtAnotherWidthOnlyUnderAConsumerThatItUpsets) {
  EXPECT_TRUE(are_joined(culprit(), cured_by_hiding({"mulhi.u64"}, "shr.u64")));
  EXPECT_FALSE(are_joined(culprit(), cured_by_hiding({"mulhi.u64"}, "xor.u64")));
}

TEST(SameCure, TwoCulpritsThatDifferOnlyInWidthAreOneBug) {
  DedupEvidence wide = cured_by_hiding({"mulhi.u64"}, "xor.u64");
  wide.culprit_cures = {{Remedy::kOpaque, {kAnyConsumer, "xor.u64"}, {"mulhi.u64"}}};
  EXPECT_TRUE(are_joined(culprit(), wide));
  wide.culprit_cures.push_back({Remedy::kOpaque, {"mulhi.u64"}, {"neg.u64"}});
  EXPECT_FALSE(are_joined(culprit(), wide));
}

TEST(SameWrongInstruction, LosingACulpritsPtxCountsOnlyIfItHasNoOther) {
  const DedupEvidence losing = {.stage = "ptxas", .twins = {{.ptx = {.removed = {"abs.f32"}}}}};
  EXPECT_TRUE(are_joined(losing, {.stage = "ptxas", .culprit = {"abs.f32"}}));
  EXPECT_FALSE(are_joined(losing, {.stage = "ptxas", .culprit = {"abs.f32", "selp.32"}}));
}

TEST(SameWrongInstruction, WhatTheRemedyItselfBringsInJoinsNothing) {
  const auto bringing_back = [](const std::string& instruction) {
    std::pair cases = {cured_by_hiding({"neg.u32"}, "min.u32"), cured_by_hiding({"neg.u32"}, "div.u32")};
    cases.first.twins = cases.second.twins = {{.sass = {.added = {instruction}}}};
    return are_joined(cases.first, cases.second);
  };
  EXPECT_TRUE(bringing_back("POPC 0 r"));
  EXPECT_FALSE(bringing_back("LD 8 r"));
}

TEST(SameCure, TheShapesOfOneIntrinsicCountAsOne) {
  const DedupEvidence halves = cured_by_hiding({"const 7"}, "@mma_m16n8k8_f16_f16_f16");
  EXPECT_TRUE(are_joined(halves, cured_by_hiding({"const 9"}, "@mma_m16n8k8_f32_f16_f16")));
  EXPECT_FALSE(are_joined(halves, cured_by_hiding({"const 7"}, "@movmatrix")));
}

TEST(SameWrongInstruction, JoinsNoCasesThatNeedDifferentIntrinsics) {
  const auto needing = [](const std::string& intrinsic) {
    return DedupEvidence{
        .stage = "ptxas", .twins = {{.ptx = {.removed = {"abs.f32"}}}}, .constructs = {"barrier", intrinsic}};
  };
  const DedupEvidence other = {.stage = "ptxas", .culprit = {"abs.f32"}, .constructs = {"barrier", "mma"}};
  EXPECT_TRUE(are_joined(needing("mma"), other));
  EXPECT_FALSE(are_joined(needing("cp.async"), other));
}

TEST(SameCure, ASpellingJoinsFaultsAtAnyBadAddressButNothingInTheFrontEnd) {
  const auto cured_without = [](const char* stage, const Labels& spellings) {
    DedupEvidence evidence = {.stage = stage};
    for (const std::string& spelling : spellings) evidence.cures.push_back({Remedy::kPlainSpelling, {spelling}});
    return evidence;
  };
  const Outcome illegal = {Verdict::kFault, "CUDA_ERROR_ILLEGAL_ADDRESS"};
  const Outcome misaligned = {Verdict::kFault, "CUDA_ERROR_MISALIGNED_ADDRESS"};
  const DedupEvidence one = cured_without("ptxas", {"fold", "lambda"});
  const DedupEvidence other = cured_without("ptxas", {"lambda"});
  EXPECT_TRUE(are_joined(one, other, illegal, misaligned));
  EXPECT_FALSE(are_joined(one, other, illegal, {Verdict::kFault, "CUDA_ERROR_ILLEGAL_INSTRUCTION"}));
  EXPECT_FALSE(are_joined(one, other));
  EXPECT_TRUE(are_joined(other, other));
  EXPECT_FALSE(are_joined(other, cured_without("ptxas", {"fold"}), illegal, illegal));
  const DedupEvidence misread = cured_without("front end", {"lambda"});
  EXPECT_FALSE(are_joined(misread, misread, illegal, illegal));
}

TEST(SameLostConvergence, AnUnusualConstructJoinsOnlyCasesThatLostItThere) {
  const DedupEvidence lost = {.stage = "ptxas", .constructs = {"recursion", kLostConvergence}};
  EXPECT_TRUE(are_joined(lost, lost));
  EXPECT_FALSE(are_joined(lost, {.stage = "ptxas", .constructs = {"recursion"}}));
  EXPECT_FALSE(are_joined(lost, {.stage = "ptxas", .constructs = {"two-entry loop", kLostConvergence}}));
}

TEST(KnownAs, ALinkToTheCatalogueGivesWayToAToolkitThatHasOnlyOneSide) {
  Bug known;
  known.add(made_up_case("old"));
  known.add(Announcement{.id = "mismatch-old", .case_id = "old"});
  Bug bug;
  bug.add(made_up_case("new"));
  bug.add(Sighting{"new", on_toolkit("13.4"), {Verdict::kMismatch}});
  bug.add(Link{"new", "old", Link::Ground::kExperiment, "same cure"});
  EXPECT_EQ(catalogued_as(bug, {&known, 1}), "mismatch-old");
  known.add(Sighting{"old", on_toolkit("13.4"), {Verdict::kAgree}});
  EXPECT_EQ(catalogued_as(bug, {&known, 1}), "");
}

TEST(SameSignature, AMessageFromAnotherToolkitGivesWayWhereTheOlderCaseIsFixed) {
  const Outcome error = {Verdict::kCompilerError, "internal error in layout"};
  const auto groups_if = [&](const Outcome& old_case_in_new_toolkit) {
    Ledger known;
    known.add(made_up_case("old", error.verdict));
    known.add(Sighting{"old", on_toolkit("13.0"), error});
    known.add(Sighting{"old", on_toolkit("13.4"), old_case_in_new_toolkit});
    Ledger news;
    news.add(made_up_case("new", error.verdict));
    news.add(Sighting{"new", on_toolkit("13.4"), error});
    for (const Link& link : links_between(news, known)) known.add(link);
    known.add(news);
    return std::pair(groups_in(known).size(), known.links().begin()->second.ground);
  };
  EXPECT_EQ(groups_if({Verdict::kCompiled}), std::pair(size_t{2}, Link::Ground::kExperiment));
  EXPECT_EQ(groups_if({Verdict::kInvalid}), std::pair(size_t{1}, Link::Ground::kExperiment));
  EXPECT_EQ(groups_if(error), std::pair(size_t{1}, Link::Ground::kIdentity));
}

// A real campaign's cases and evidence, without the links that evidence makes.
class LabelledCampaign : public testing::Test {
 protected:
  explicit LabelledCampaign(const std::string& file = "labelled_campaign.json")
      : stored_(nlohmann::json::parse(read_file("corpus/dedup/testdata/" + file))) {
    read_into(ledger_, stored_);
    for (const auto& [id, case_id] : stored_.at("findings").items())
      ledger_.add(Announcement{.id = id, .case_id = case_id});
  }

  // The ids of each bug.
  [[nodiscard]] std::vector<Labels> grouped() const {
    Ledger linked = ledger_;
    for (const Link& link : links_between(ledger_, ledger_)) linked.add(link);
    std::vector<Labels> groups;
    for (const Bug& bug : bugs_in(linked)) {
      Labels& ids = groups.emplace_back();
      for (const Announcement& announcement : bug.announcements()) ids.insert(announcement.id);
    }
    return groups;
  }

  // All that the labels would allow to be one bug with this finding.
  [[nodiscard]] Labels related_to(const std::string& id) const {
    Labels related = {id};
    for (const char* kind : {"same", "perhaps", "same"}) {
      for (Labels group : stored_.at(kind)) {
        if (std::ranges::any_of(group, [&](const std::string& one) { return related.contains(one); }))
          related.merge(group);
      }
    }
    return related;
  }

  void expect_no_unrelated_findings_joined(size_t all_findings) const {
    size_t findings = 0;
    for (const Labels& ids : grouped()) {
      ASSERT_THAT(ids, testing::Not(IsEmpty()));
      EXPECT_THAT(ids, testing::IsSubsetOf(related_to(*ids.begin())));
      findings += ids.size();
    }
    EXPECT_EQ(findings, all_findings);
  }

  const nlohmann::json stored_;
  Ledger ledger_;
};

TEST_F(LabelledCampaign, FindingsOfOneCauseAreJoined) {
  const std::vector<Labels> groups = grouped();
  ASSERT_THAT(stored_.at("same"), SizeIs(9));
  for (const Labels same : stored_.at("same")) EXPECT_THAT(groups, Contains(testing::IsSupersetOf(same)));
}

TEST_F(LabelledCampaign, NoTwoUnrelatedFindingsAreJoined) { expect_no_unrelated_findings_joined(59); }

TEST_F(LabelledCampaign, AToolkitThatFixesOnlyOneOfTwoFindingsPartsThem) {
  const Labels pair = {"mismatch-798a0051", "mismatch-c54d3553"};
  ASSERT_THAT(grouped(), Contains(pair));
  for (const Bug& unlinked : bugs_in(ledger_)) {
    if (!unlinked.is_announced() || !pair.contains(unlinked.first().id)) continue;
    const Outcome outcome = {unlinked.has_id(*pair.begin()) ? Verdict::kAgree : Verdict::kMismatch};
    for (const auto& [id, one] : unlinked.cases()) ledger_.add(Sighting{id, on_toolkit("14.0"), outcome});
  }
  EXPECT_THAT(grouped(), testing::Not(Contains(pair)));
}

TEST_F(LabelledCampaign, BugsThatAreOnlyAlikeArePossiblyRelated) {
  const std::vector<Bug> bugs = bugs_in(ledger_);
  const auto place_of = [&](const std::string& id) {
    return std::ranges::find_if(bugs, [&](const Bug& bug) { return bug.has_id(id); }) - bugs.begin();
  };
  const std::vector<std::vector<size_t>> related = possibly_related(bugs);
  // Two 16-bit shifts by different amounts, and a loop with two entries.
  EXPECT_THAT(related.at(place_of("mismatch-338055e8")), Contains(place_of("mismatch-4abf7590")));
  EXPECT_THAT(related.at(place_of("mismatch-338055e8")), testing::Not(Contains(place_of("mismatch-6cbdaf18"))));
}

TEST_F(LabelledCampaign, EvidenceFindsABugInTheCatalogueWhateverItsSpelling) {
  std::map<std::string, std::string> known_as;
  for (const Bug& bug : bugs_in(ledger_)) {
    if (bug.is_announced()) known_as[bug.first().id] = catalogued_as(bug, catalogued_bugs());
  }
  // A minimum of a negation is the catalogue's maximum of one, and a subtraction with a borrow is its wide one.
  EXPECT_EQ(known_as.at("mismatch-4f724602"), "mismatch-02bd5c16");
  EXPECT_EQ(known_as.at("mismatch-ab756afe"), "mismatch-cc0beb1b");
  EXPECT_EQ(known_as.at("mismatch-dc4077d0"), "");
}

class HuntedCampaign : public LabelledCampaign {
 protected:
  HuntedCampaign() : LabelledCampaign("hunted_campaign.json") {}
};

TEST_F(HuntedCampaign, NoTwoUnrelatedFindingsAreJoined) { expect_no_unrelated_findings_joined(57); }

// The evidence does not yet join every group whole.
TEST_F(HuntedCampaign, FindingsThatDifferInAStandInACarrierOrTheirKindOfCallAreJoined) {
  EXPECT_THAT(grouped(), testing::IsSupersetOf<Labels>({{"mismatch-f8572e1a", "mismatch-ae781ed6"},
                                                        {"mismatch-70394709", "mismatch-320d211c", "mismatch-51952dc9"},
                                                        {"mismatch-e238314d", "mismatch-692d8516", "mismatch-7bce1431"},
                                                        {"mismatch-7dd15c92", "mismatch-b0f55303", "mismatch-0f6028f0"},
                                                        {"mismatch-d6428f75", "mismatch-224aab1a"}}));
}

}  // namespace
}  // namespace warpdiff
