#include "runner/campaign/campaign_triage.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "corpus/record/standing.h"
#include "corpus/store/finding_folder.h"
#include "corpus/triage/recheck.h"
#include "corpus/triage/recognise.h"
#include "reports/fresh_findings.h"
#include "runner/campaign/interrupt.h"
#include "runner/harness/filing.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// A fault of one launch in so many is still seen on both of two cards.
constexpr int kLaunchesToDisprove = 64;

void count_explained(const std::vector<std::string>& bugs, Tally& tally) {
  ++tally.examinations["explained"];
  for (const std::string& id : bugs) ++tally.hits_by_bug[id];
}

fs::path place_of(const std::string& id, const CampaignFolder& folder) {
  return folder.root() / CampaignFolder::folder_of(id);
}

// It only grows, unless the bug comes apart.
size_t count_facts(const Bug& bug) {
  size_t facts = bug.cases().size() + bug.links().size() + bug.marks().size();
  for (const auto& [case_id, sightings] : bug.sightings()) facts += sightings.size();
  return facts;
}

}  // namespace

CampaignTriage::CampaignTriage(const CampaignFolder& folder, const RunRecord& run, const Ledger& known,
                               Labels not_avoided, std::vector<HuntedBuild> hunted, Listener listener)
    : folder_(folder),
      setting_(run.setting),
      listener_(std::move(listener)),
      held_(folder, run),
      tracker_(folder, run, known, std::move(not_avoided), std::move(hunted)),
      chores_(tracker_, setting_),
      bulletin_(tracker_, setting_) {}

void CampaignTriage::catch_up() {
  tracker_.catch_up();
  publish();
}

std::optional<Chore> CampaignTriage::take_chore() {
  const std::scoped_lock lock(mutex_);
  return chores_.take();
}

bool CampaignTriage::are_chores_done() {
  const std::scoped_lock lock(mutex_);
  return chores_.are_done();
}

Triager CampaignTriage::triager_on(Harness& harness, const ShouldStop& should_stop) {
  return {tracker_, backends_on(harness, should_stop), [&](const Dossier& dossier) { file(dossier, harness); }};
}

void CampaignTriage::do_chore(const Chore& chore, Harness& harness, const ShouldStop& should_stop, double seconds) {
  const auto finish = [this](void*) {
    const std::scoped_lock lock(mutex_);
    chores_.finish();
  };
  const std::unique_ptr<void, decltype(finish)> at_the_end(this, finish);
  if (chore.kind == Chore::Kind::kStudy) {
    triager_on(harness, should_stop).study_again(chore.cases.front(), seconds);
    return;
  }
  Ledger news;
  for (const Sighting& sighting : recheck(chore.cases, backends_on(harness))) news.add(sighting);
  tracker_.add(news);
}

void CampaignTriage::file_orphans(Harness& harness) {
  for (auto& [dossier, run] : tracker_.unfiled()) {
    const auto known = knowledge();
    const Bug* bug = known->bug_with_case(dossier.case_id);
    if (bug == nullptr || !tracker_.has_tried(dossier.case_id) || folder_.is_running(run)) continue;
    if (standing_in(setting_, *bug->cases().at(dossier.case_id), *bug) != Standing::kPresent) continue;
    if (const std::scoped_lock lock(mutex_); !orphans_taken_.insert(dossier.id).second) continue;
    for (const Sighting& sighting : bug->sightings_of(dossier.case_id)) {
      if (sighting.setting.builds_like(setting_) && is_bug(sighting.outcome.verdict))
        dossier.failure.outcome = sighting.outcome;
    }
    file(dossier, harness);
  }
}

void CampaignTriage::file(const Dossier& dossier, Harness& harness) {
  const fs::path place = place_of(dossier.id, folder_);
  if (is_finding_folder(place)) return;
  // What is left of a folder that lost its finding.json is written over.
  const fs::path draft = fs::exists(place) && !is_finding_folder(place) ? place : temporary_beside(place);
  try {
    file_finding(dossier, tracker_.to_store(*knowledge()->bug_with_case(dossier.case_id)), harness, draft);
    if (draft != place && !publish_folder(draft, place)) return;
  } catch (...) {
    filing_failed_ = true;
    throw;
  }
  if (!dossier.explanation.is_for_filing()) {
    return listener_.say(fmt::format("avoiding, but not for filing: {}\n  {}", dossier.title, place.string()));
  }
  const std::string label = dossier.known_as.empty() ? "" : fmt::format(" (in the catalogue as {})", dossier.known_as);
  listener_.say(fmt::format("found {}{}\n  {}", read_announcement(place).title, label, place.string()));
  std::unique_lock lock(mutex_);
  filed_.insert(dossier.id);
  lock.unlock();
  if (listener_.on_bug) listener_.on_bug(dossier);
}

Examination CampaignTriage::examine(const Hit& hit, Harness& harness, const ShouldStop& should_stop, Tally& tally) {
  Examination examination = triager_on(harness, should_stop).examine(hit);
  for (const double seconds : examination.reduction_seconds) {
    ++tally.reduction_seconds[fmt::format("{:.0f}", std::ceil(seconds))];
  }
  switch (examination.end) {
    case Examination::End::kExplained: count_explained(examination.bugs, tally); break;
    case Examination::End::kFlaky: set_aside_as_flaky(hit, tally); break;
    case Examination::End::kDisputed:
      ++tally.examinations["disputed"];
      folder_.set_aside("disputed", hit.origin, examination.disputed.value_or(hit.specimen.program));
      break;
    case Examination::End::kInterrupted: held_.hold(hit); return examination;
  }
  held_.settle(hit);
  return examination;
}

bool CampaignTriage::recognise(const Hit& hit, Harness& harness, Tally& tally) const {
  const auto bugs = warpdiff::recognise(hit, *knowledge(hit.failure.build), backend_on(harness, hit.neighbours));
  if (bugs) count_explained(*bugs, tally);
  return bugs.has_value();
}

void CampaignTriage::look_again_at_times(const Hit& hit, Harness& harness, const ShouldStop& should_stop) {
  const auto known = knowledge(hit.failure.build);
  const Knowledge::Entry* entry = known->worth_another_look(hit.specimen.program, hit.failure);
  if (entry == nullptr) return;
  std::unique_lock lock(mutex_);
  int& passed_over = hits_passed_over_[entry->id];
  // A reduction costs as much as dozens of hits do, so each must be earned by twice as many as the last.
  if (passed_over < 0 || ++passed_over < 2 << std::min<size_t>(entry->cases.size(), 20)) return;
  passed_over = -1;
  lock.unlock();
  triager_on(harness, should_stop).look_again(hit);
  lock.lock();
  passed_over = 0;
}

void CampaignTriage::set_aside_as_flaky(const Hit& hit, Tally& tally) const {
  ++tally.examinations["flaky"];
  folder_.set_aside("flaky", hit.origin, hit.specimen.program);
}

bool CampaignTriage::disprove(const Hit& hit, const Gpu& seen_on, Harness& harness, Tally& tally) const {
  const std::shared_ptr<Cards> cards = harness.testbed().cards;
  if (!cards || cards->size() == 1 || !hit.failure.needs_running()) return false;
  const Outcome again = backend_on(harness, hit.neighbours).retest(hit.specimen, hit.failure, kLaunchesToDisprove);
  if (!is_pass(again.verdict)) return false;
  cards->note_flaky(seen_on);
  set_aside_as_flaky(hit, tally);
  return true;
}

fs::path CampaignTriage::await_filing(const std::string& id, Harness& harness) {
  fs::path place = place_of(id, folder_);
  while (!is_finding_folder(place) && !filing_failed_) {
    if (is_interrupted()) throw MachineError(fmt::format("interrupted before {} was filed", id));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    file_orphans(harness);
  }
  return place;
}

void CampaignTriage::write_records(const Knowledge& knowledge) {
  for (const Bug& bug : knowledge.bugs) {
    for (const Announcement& announcement : bug.announcements()) {
      const fs::path place = place_of(announcement.id, folder_);
      if (announcement.is_foreign || facts_written_[announcement.id] == count_facts(bug) || !is_finding_folder(place))
        continue;
      refresh_finding(folder_, announcement, bug, tracker_.to_store(bug));
      facts_written_[announcement.id] = count_facts(bug);
    }
  }
}

void CampaignTriage::publish() {
  const std::scoped_lock lock(publishing_);
  const auto known = knowledge();
  for (const std::string& line : bulletin_.news(*known, are_chores_done())) listener_.say(line);
  write_records(*known);
}

Labels CampaignTriage::new_bugs() {
  tracker_.catch_up();
  const auto known = knowledge();
  const std::scoped_lock lock(mutex_);
  Labels ids;
  for (const Bug& bug : known->bugs) {
    const std::vector<Announcement>& all = bug.announcements();
    const auto earliest = std::ranges::find_if(all, &Explanation::is_for_filing, &Announcement::explanation);
    if (earliest != all.end() && filed_.contains(earliest->id) && std::ranges::none_of(all, &Announcement::is_foreign))
      ids.insert(earliest->id);
  }
  return ids;
}

std::map<std::string, bool> CampaignTriage::presence() const {
  std::map<std::string, bool> presence;
  const auto known = knowledge();
  for (const Bug& bug : known->bugs) {
    const Standing standing = standing_in(setting_, bug);
    if (standing == Standing::kNotTried) continue;
    for (const Announcement& announcement : bug.announcements())
      presence[announcement.id] = standing == Standing::kPresent;
  }
  return presence;
}

}  // namespace warpdiff
