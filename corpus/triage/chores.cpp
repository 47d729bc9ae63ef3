#include "corpus/triage/chores.h"

#include <algorithm>

#include "corpus/record/standing.h"
#include "corpus/triage/recheck.h"

namespace warpdiff {
namespace {

bool has_been_studied(const Case& one, const Bug& bug) {
  const auto is_reduced_further = [&](const auto& entry) {
    return entry.second.one == one.id && entry.second.why == kReducesToIt;
  };
  return std::ranges::any_of(bug.sightings_of(one.id),
                             [](const Sighting& sighting) { return bool{sighting.evidence}; }) ||
         std::ranges::any_of(bug.links(), is_reduced_further);
}

}  // namespace

std::vector<CaseRef> Chores::cases_to_study(const Bug& bug) const {
  const auto shows_here = [&](const CaseRef& one) {
    return tracker_.has_tried(one->id) && standing_in(setting_, *one, bug) == Standing::kPresent;
  };
  std::vector<CaseRef> cases;
  for (const Announcement& announcement : bug.announcements()) {
    if (!bug.cases().contains(announcement.case_id)) continue;
    const CaseRef& first = bug.cases().at(announcement.case_id);
    const bool has_cure = first->cause != Cause();
    // A signature is evidence enough, and another campaign's evidence would be gathered anew at every start.
    const bool will_do = has_cure && (first->failure.outcome.names_its_bug() || announcement.is_foreign);
    if (shows_here(first) && !will_do && !has_been_studied(*first, bug)) cases.push_back(first);
  }
  for (const auto& [id, one] : bug.cases()) {
    if (!bug.is_announced() && cases.empty() && shows_here(one) && tracker_.is_own(id)) cases.push_back(one);
  }
  return cases;
}

void Chores::look_for_more() {
  const auto knowledge = tracker_.knowledge();
  if (!waiting_.empty() || in_hand_ > 0 || knowledge == looked_at_) return;
  std::vector<CaseRef> untried;
  for (const Bug& bug : knowledge->bugs) {
    for (const auto& [id, one] : bug.cases()) {
      if (!tracker_.has_tried(id) && rechecked_.insert(id).second) untried.push_back(one);
    }
  }
  for (std::vector<CaseRef>& lot : lots_of(untried)) waiting_.push_back({Chore::Kind::kRecheck, std::move(lot)});
  if (untried.empty()) {
    looked_at_ = knowledge;
    for (const Bug& bug : knowledge->bugs) {
      for (const CaseRef& one : cases_to_study(bug)) {
        if (studied_.insert(one->id).second) waiting_.push_back({Chore::Kind::kStudy, {one}});
      }
    }
  }
  std::ranges::reverse(waiting_);
}

std::optional<Chore> Chores::take() {
  look_for_more();
  if (waiting_.empty()) return std::nullopt;
  Chore chore = std::move(waiting_.back());
  waiting_.pop_back();
  ++in_hand_;
  return chore;
}

bool Chores::are_done() {
  look_for_more();
  return waiting_.empty() && in_hand_ == 0;
}

}  // namespace warpdiff
