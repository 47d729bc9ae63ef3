#include "corpus/dedup/same_bug.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>

#include "corpus/dedup/same_cure.h"
#include "corpus/dedup/wrong_instructions.h"

namespace warpdiff {
namespace {

// A cure for each operation that was seen to go wrong on the culprit.
std::vector<Cure> cures_around_culprit(const DedupEvidence& evidence) {
  std::vector<Cure> cures;
  for (const auto& [remedy, consumers, producer] : evidence.culprit_cures | std::views::take(1)) {
    for (const std::string& consumer : consumers) cures.push_back({remedy, {consumer}, producer});
  }
  return cures;
}

constexpr const char* kCall = "call";

// What the case needs apart from its operations. Few bugs need either.
Labels preconditions_of(const DedupEvidence& evidence) {
  Labels needed = shared(evidence.constructs, {kBystander});
  for (const Cure& cure : evidence.cures) {
    if (cure.remedy == Remedy::kInline || cure.remedy == Remedy::kNoInline) needed.insert(kCall);
  }
  if (!shared(evidence.constructs, {"recursion", "function pointer"}).empty()) needed.insert(kCall);
  return needed;
}

// Nearly all that uses shared memory has a barrier.
Labels intrinsics_of(const DedupEvidence& evidence) {
  Labels kinds = shared(evidence.constructs, intrinsic_labels());
  kinds.erase("barrier");
  return kinds;
}

struct Studied {
  const Sighting& sighting;
  WrongInstructions wrong = wrong_instructions(*sighting.evidence);
  CureSet cures = CureSet(sighting.evidence->cures);
  CureSet culprit = CureSet(sighting.evidence->culprit_cures);
  CureSet cures_at_any_width = CureSet(sighting.evidence->cures, Widths::kIgnored);
  CureSet culprit_at_any_width = CureSet(sighting.evidence->culprit_cures, Widths::kIgnored);
  CureSet around_culprit_at_any_width = CureSet(cures_around_culprit(*sighting.evidence), Widths::kIgnored);
  CureSet through_choices = CureSet(seen_through(Carriers::kChoices, sighting.evidence->cures), Widths::kIgnored);
  CureSet through_widths =
      CureSet(seen_through(Carriers::kChoicesAndWidths, sighting.evidence->cures), Widths::kIgnored);
  Labels control = unusual_control_in(sighting.evidence->constructs);
  Labels intrinsics = intrinsics_of(*sighting.evidence);
  bool needs_its_intrinsic = std::ranges::count(sighting.evidence->cures, Remedy::kFallback, &Cure::remedy) > 0;
  bool is_in_index = std::ranges::count(sighting.evidence->cures, Cure{Remedy::kOpaque, {kInIndex}}) > 0;
  Labels preconditions = preconditions_of(*sighting.evidence);
};

std::vector<Studied> studied_in(const Ledger& ledger) {
  std::vector<Studied> studied;
  for (const auto& [case_id, sightings] : ledger.sightings()) {
    for (const Sighting& sighting : sightings) {
      if (sighting.evidence && !sighting.outcome.names_its_bug()) studied.push_back({sighting});
    }
  }
  return studied;
}

std::optional<std::string> same_wrong_instruction(const Studied& one, const Studied& other) {
  // Each kind of intrinsic has its own code in the compiler, and the instructions around it are mostly addresses.
  if (!one.intrinsics.empty() && !other.intrinsics.empty() && shared(one.intrinsics, other.intrinsics).empty())
    return std::nullopt;
  if ((one.needs_its_intrinsic && other.intrinsics.empty()) || (other.needs_its_intrinsic && one.intrinsics.empty()))
    return std::nullopt;
  if (auto mistreated = same_mistreated_ptx(one.wrong, other.wrong)) return mistreated;
  // The compiler makes each instruction in many places, so it must have been made from like code.
  if (one.control.empty() && shared(one.wrong.made_from, other.wrong.made_from).empty()) return std::nullopt;
  const bool is_alike_at_calls = one.preconditions.contains(kCall) == other.preconditions.contains(kCall);
  const bool has_same_source =
      !one.control.empty() || (is_alike_at_calls && !shared(one.wrong.sources, other.wrong.sources).empty());
  for (const std::string& emitted : shared(one.wrong.emitted, other.wrong.emitted)) {
    // A plain instruction is also the right translation of like code, so only the same code counts.
    if (has_same_source || emitted.find('+') != std::string::npos) return emitted;
  }
  // Any wrong fold loses the instructions after it.
  const Labels missing = shared(one.wrong.missing, other.wrong.missing);
  if (missing.empty() || !one.cures.hides_like_operations(other.cures)) return std::nullopt;
  return *missing.begin() + " is missing";
}

// A stand-in can fail for a reason of its own: its uncommon PTX is of another kind, or it is wrong under any consumer.
bool are_stand_ins_telling(const Studied& one, const Studied& other) {
  const Labels& ours = one.wrong.made_from;
  const Labels& theirs = other.wrong.made_from;
  return ((ours.empty() && theirs.empty()) || !shared(ours, theirs).empty()) &&
         one.sighting.evidence->culprit_cures.empty() == other.sighting.evidence->culprit_cures.empty();
}

// A fold is mostly written once for all widths, but so little then tells two apart that every cure must match.
bool have_same_cures_at_any_width(const Studied& one, const Studied& other) {
  const CureSet& ours = one.cures_at_any_width;
  const CureSet& theirs = other.cures_at_any_width;
  if (one.culprit_at_any_width.is_same_as(other.culprit_at_any_width)) return true;
  return one.sighting.evidence->constructs == other.sighting.evidence->constructs &&
         (ours.is_same_as(theirs) || ours.is_all_in(other.around_culprit_at_any_width) ||
          theirs.is_all_in(one.around_culprit_at_any_width));
}

bool have_same_cures_but_for_carriers(const Studied& one, const Studied& other) {
  // Nearly every index is a sum of sums.
  if (one.is_in_index != other.is_in_index) return false;
  return one.through_widths.is_same_as(other.through_widths) ||
         (one.through_choices.count_shared_with(other.through_choices) > 1 &&
          one.through_choices.shared_with(other.through_choices, CureSet::Match::kAsSeen));
}

// What consumes a value that goes wrong in a loop often has to stay, since it keeps the loop alive.
bool is_part_in_like_loop(const Studied& part, const Studied& whole) {
  const Labels& constructs = part.sighting.evidence->constructs;
  return constructs.contains("loop") && constructs == whole.sighting.evidence->constructs &&
         part.cures_at_any_width.is_all_in(whole.cures_at_any_width);
}

// Which error a wild address gives is chance.
bool is_one_fault(const Outcome& one, const Outcome& other) {
  return one.verdict == Verdict::kFault && (one == other || (one.is_at_bad_address() && other.is_at_bad_address()));
}

// Other code in the place of an intrinsic or a spelling cures many a fragile bug by accident, so it must be all that
// helps, or cure one fault. The front end can have any number of bugs in one spelling.
std::optional<std::string> same_rewriting(const Sighting& one, const Sighting& other) {
  const std::vector<Cure>& ours = one.evidence->cures;
  const std::vector<Cure>& theirs = other.evidence->cures;
  if (!is_one_fault(one.outcome, other.outcome) && (ours.size() != 1 || theirs.size() != 1)) return std::nullopt;
  for (const Cure& cure : ours) {
    const bool is_telling = cure.remedy == Remedy::kFallback ||
                            (cure.remedy == Remedy::kPlainSpelling && one.evidence->stage != "front end");
    if (is_telling && std::ranges::count(theirs, cure) > 0) return "replacing " + cure.consumer.front();
  }
  return std::nullopt;
}

std::optional<std::string> same_values_and_precondition(const Studied& one, const Studied& other) {
  const Labels needed = shared(one.preconditions, other.preconditions);
  if (needed.empty() || !one.cures_at_any_width.hides_like_operations(other.cures_at_any_width)) return std::nullopt;
  return fmt::format("hiding the same values, and both need a {}", *needed.begin());
}

// Of the narrowest arithmetic in a case that goes wrong in an index and has no other cause; else 0.
int width_of_wrong_index(const Studied& studied) {
  const DedupEvidence& evidence = *studied.sighting.evidence;
  if (!studied.is_in_index || !studied.wrong.sources.empty() || !studied.preconditions.empty()) return 0;
  for (const int width : {16, 32}) {
    const auto has_width = [&](const std::string& ptx) { return ptx.ends_with(fmt::format(".{}", width)); };
    if (std::ranges::any_of(evidence.ptx, has_width)) return width;
  }
  return 64;
}

// A compiler takes an index apart in one place, whichever everyday operations it is made of.
std::optional<std::string> same_wrong_index(const Studied& one, const Studied& other) {
  const int width = width_of_wrong_index(one);
  const auto has_branch = [](const Studied& studied) { return studied.sighting.evidence->ptx.contains("bra"); };
  if (width == 0 || width != width_of_wrong_index(other) || has_branch(one) != has_branch(other)) return std::nullopt;
  return fmt::format("replacing an index that is computed in {} bits", width);
}

std::optional<std::string> same_cure(const Studied& one, const Studied& other) {
  using enum CureSet::Match;
  if (auto cure = same_rewriting(one.sighting, other.sighting)) return cure;
  const CureSet::Match match = are_stand_ins_telling(one, other) ? kWithStandIns : kAsSeen;
  if (auto cure = one.culprit.shared_with(other.culprit, match)) return cure;
  if (auto cure = one.cures.shared_with(other.cures, match)) return cure;
  if (!one.wrong.made_from.empty() && one.sighting.evidence->ptx == other.sighting.evidence->ptx) {
    if (auto cure = one.cures.shared_with(other.cures, kProducersOnly)) return cure;
  }
  if (auto cure = one.cures.odd_operand_shared_with(other.cures)) return cure;
  if (auto cure = one.cures.constants_shared_with(other.cures)) return cure;
  if (have_same_cures_at_any_width(one, other)) return "hiding the same values, whatever their widths";
  if (auto cure = one.cures.operands_shared_with(other.cures)) return cure;
  if (have_same_cures_but_for_carriers(one, other))
    return "hiding the same values, however they get to their consumers";
  if (is_part_in_like_loop(one, other) || is_part_in_like_loop(other, one)) return "hiding the same values in a loop";
  if (auto cure = same_wrong_index(one, other)) return cure;
  return same_values_and_precondition(one, other);
}

std::optional<Link> link_by_evidence(const Studied& one, const Studied& other) {
  const DedupEvidence& ours = *one.sighting.evidence;
  const DedupEvidence& theirs = *other.sighting.evidence;
  const auto link = [&](Link::Ground ground, std::string why) {
    return Link{one.sighting.case_id, other.sighting.case_id, ground, std::move(why), true, one.sighting.time};
  };
  const bool is_one_phase =
      fails_to_compile(one.sighting.outcome.verdict) == fails_to_compile(other.sighting.outcome.verdict);
  if (ours.stage != theirs.stage || !is_one_phase) return std::nullopt;
  if (one.control != other.control) {
    // Recursion or a pointer may only serve to keep a call from being inlined.
    const bool both_call = one.preconditions.contains(kCall) && other.preconditions.contains(kCall);
    const auto cure = both_call ? same_values_and_precondition(one, other) : std::nullopt;
    return cure ? std::optional(link(Link::Ground::kExperiment, "same cure: " + *cure)) : std::nullopt;
  }
  if (!ours.code.empty() && ours.code == theirs.code) return link(Link::Ground::kIdentity, "same code");
  if (const auto instruction = same_wrong_instruction(one, other)) {
    return link(Link::Ground::kExperiment, "same wrong instruction: " + *instruction);
  }
  if (!one.control.empty() && ours.constructs.contains(kLostConvergence) &&
      theirs.constructs.contains(kLostConvergence))
    return link(Link::Ground::kExperiment, "same lost convergence: after " + *one.control.begin());
  if (const auto cure = same_cure(one, other)) return link(Link::Ground::kExperiment, "same cure: " + *cure);
  return std::nullopt;
}

// A crash site holds for one build of the library. A message can be met in any.
std::pair<std::string, Outcome> signature_key(const Sighting& sighting) {
  return {sighting.outcome.verdict == Verdict::kCompilerCrash ? sighting.setting.toolkit : "", sighting.outcome};
}

// A case of wrong code that a later toolkit cannot compile has met another bug there.
template <typename Visit>
void for_each_signature(const Ledger& ledger, const Ledger& more, Visit visit) {
  for (const auto& [case_id, sightings] : ledger.sightings()) {
    const auto& cases = (ledger.cases().contains(case_id) ? ledger : more).cases();
    if (!cases.contains(case_id) || cases.at(case_id)->failure.needs_running()) continue;
    for (const Sighting& sighting : sightings) {
      if (sighting.outcome.names_its_bug()) visit(sighting);
    }
  }
}

}  // namespace

std::vector<Link> links_between(const Ledger& news, const Ledger& known) {
  std::vector<Link> links;
  std::multimap<std::pair<std::string, Outcome>, const Sighting*> by_signature;
  for_each_signature(known, news, [&](const Sighting& one) { by_signature.emplace(signature_key(one), &one); });
  for_each_signature(news, known, [&](const Sighting& one) {
    const auto [first, last] = by_signature.equal_range(signature_key(one));
    for (auto other = first; other != last; ++other) {
      // A check in the compiler outlives the bugs that trip it, so a later toolkit may give its message for another.
      const bool is_one_toolkit = one.setting.toolkit == other->second->setting.toolkit;
      links.push_back({one.case_id, other->second->case_id,
                       is_one_toolkit ? Link::Ground::kIdentity : Link::Ground::kExperiment, "same signature", true,
                       one.time});
    }
  });

  const std::vector<Studied> ours = studied_in(news);
  for (const Studied& other : ours.empty() ? std::vector<Studied>() : studied_in(known)) {
    for (const Studied& one : ours) {
      if (auto link = link_by_evidence(one, other)) links.push_back(std::move(*link));
    }
  }
  std::erase_if(links, [&](const Link& link) {
    return link.one == link.other || known.links().contains(std::minmax(link.one, link.other));
  });
  // Of two links between the same cases, a ledger keeps the first.
  std::ranges::stable_sort(links, {}, &Link::ground);
  return links;
}

}  // namespace warpdiff
