#include "corpus/triage/tracker.h"

#include <algorithm>

#include "corpus/dedup/related.h"
#include "corpus/dedup/same_bug.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/first_format.h"
#include "corpus/store/stored_record.h"

namespace warpdiff {
namespace {

// More are still learnt, for as long as the run lasts.
constexpr size_t kMostStoredCases = 48;

bool is_taken(const Ledger& ledger, const std::string& id) {
  return std::ranges::count(ledger.announcements(), id, &Announcement::id) > 0;
}

bool joins_announced_bugs(const Bug& bug, const Knowledge& before) {
  return std::ranges::count_if(before.bugs,
                               [&](const Bug& one) { return one.is_announced() && bug.has_id(one.first().id); }) > 1;
}

// Without the sightings that only repeat the latest, and with each later than all that it replaces.
Ledger only_news(const Ledger& seen, const Ledger& known) {
  Ledger news;
  for (const auto& [id, one] : seen.cases()) news.add(one);
  for (const auto& [pair, link] : seen.links()) news.add(link);
  for (const auto& [case_id, sightings] : seen.sightings()) {
    for (Sighting sighting : sightings) {
      const Sighting* latest = nullptr;
      for (const Sighting& earlier : known.sightings_of(case_id)) {
        if (!earlier.setting.builds_like(sighting.setting)) continue;
        latest = &earlier;
        sighting.time = std::max(sighting.time, earlier.time + 1);  // Clocks differ.
      }
      const bool repeats = latest != nullptr && latest->outcome == sighting.outcome &&
                           latest->setting.gpu == sighting.setting.gpu &&
                           latest->setting.release == sighting.setting.release;
      if (!repeats || sighting.evidence) news.add(sighting);
    }
  }
  for (const Link& link : links_between(news, known)) news.add(link);
  return news;
}

}  // namespace

Tracker::Tracker(Setting setting, std::vector<HuntedBuild> hunted)
    : setting_(std::move(setting)), hunted_(std::move(hunted)) {
  publish({});
}

Tracker::Tracker(const CampaignFolder& campaign, const RunRecord& run, const Ledger& known, Labels not_avoided,
                 std::vector<HuntedBuild> hunted)
    : setting_(run.setting),
      not_avoided_(std::move(not_avoided)),
      hunted_(std::move(hunted)),
      run_(run.name),
      campaign_(&campaign),
      journal_(campaign) {
  const std::vector<RunRecord> runs = campaign.runs();
  std::vector<JournalEntry> entries = journal_->catch_up();
  for (const JournalEntry& entry : entries) ledger_.add(entry.news);
  add_filed(campaign, runs, ledger_);
  for (Dossier& dossier : first_format_unfiled(campaign, runs, ledger_)) {
    ledger_.add(dossier);
    unfiled_.push_back({std::move(dossier)});
  }
  for (JournalEntry& entry : entries) note_announced(std::move(entry));
  keep_in_memory(known);
  ledger_.add(known.as_foreign());
  publish(bugs_in(ledger_));
}

std::shared_ptr<const Knowledge> Tracker::knowledge(const std::string& build) const {
  const std::scoped_lock lock(mutex_);
  const auto hunted = std::ranges::find(hunted_, build, &HuntedBuild::name);
  if (hunted == hunted_.end()) return knowledge_;
  const auto applies = [&](const Case& one, const Bug& bug) {
    if (is_hunted(one.failure.build)) return one.failure.build == build;
    const std::string& stage = bug.first().explanation.stage;
    return hunted->shares_optimiser || stage == "ptxas" || stage == "front end";
  };
  std::shared_ptr<const Knowledge>& own = knowledge_by_hunted_build_[build];
  if (own) return own;
  Knowledge arranged = knowledge_in(setting_, knowledge_->bugs, not_avoided_, applies);
  for (const Exclusion& exclusion : knowledge_->not_to_build) {
    if (!hunted->skips_optimiser || exclusion.build != kDebugBuild) continue;
    arranged.not_to_generate.push_back({exclusion.labels, build});
    arranged.not_to_build.push_back({exclusion.labels, build});
  }
  return own = std::make_shared<const Knowledge>(std::move(arranged));
}

bool Tracker::is_hunted(const std::string& build) const {
  return std::ranges::count(hunted_, build, &HuntedBuild::name) > 0;
}

bool Tracker::has_tried(const std::string& case_id) const {
  const std::scoped_lock lock(mutex_);
  return tried_.contains(case_id);
}

bool Tracker::has_announced(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return announced_.contains(id);
}

bool Tracker::is_own(const std::string& case_id) const {
  const std::scoped_lock lock(mutex_);
  return !unstored_.contains(case_id);
}

void Tracker::publish(std::vector<Bug> bugs) {
  const auto applies = [this](const Case& one, const Bug&) { return !is_hunted(one.failure.build); };
  auto knowledge = std::make_shared<const Knowledge>(knowledge_in(setting_, std::move(bugs), not_avoided_, applies));
  const std::scoped_lock lock(mutex_);
  knowledge_ = std::move(knowledge);
  knowledge_by_hunted_build_.clear();
}

void Tracker::note_announced(JournalEntry entry) {
  const auto is_own = [&](const Announcement& one) { return one.id == entry.dossier->id && !one.is_foreign; };
  if (!entry.dossier || std::ranges::any_of(ledger_.announcements(), is_own)) return;
  ledger_.add(*entry.dossier);
  unfiled_.push_back({std::move(*entry.dossier), entry.run});
}

bool Tracker::read_journal() {
  std::vector<JournalEntry> entries = journal_ ? journal_->catch_up() : std::vector<JournalEntry>();
  for (JournalEntry& entry : entries) {
    ledger_.add(entry.news);
    note_announced(std::move(entry));
  }
  return !entries.empty();
}

void Tracker::catch_up() {
  const std::scoped_lock lock(writing_);
  if (read_journal()) publish(bugs_in(ledger_));
}

bool Tracker::store(const Ledger& news, const std::optional<Dossier>& dossier) {
  const Ledger stored = news.without(unstored_);
  return !journal_ || (!dossier && stored.is_empty()) || journal_->add({run_, stored, dossier});
}

void Tracker::add(const Ledger& news) {
  const std::scoped_lock lock(writing_);
  // What is learnt from another campaign's case is that campaign's too.
  if (std::ranges::any_of(news.links(), [&](const auto& link) { return unstored_.contains(link.second.one); })) {
    keep_in_memory(news);
  }
  Ledger added;
  bool has_changed = false;
  do {
    has_changed |= read_journal();
    added = only_news(news, ledger_);
  } while (!store(added, {}));
  ledger_.add(added);
  note_tried(news);
  if (has_changed || !added.is_empty()) publish(bugs_in(ledger_));
}

std::optional<Tracker::Admission> Tracker::admit(const Study& studied, const std::optional<Dossier>& dossier,
                                                 const std::vector<std::string>& ids) {
  const Ledger& news = studied.news;
  const std::scoped_lock lock(writing_);
  for (;;) {
    if (read_journal()) publish(bugs_in(ledger_));
    const Ledger added = only_news(news, ledger_);
    Ledger after = ledger_;
    after.add(added);
    std::vector<Bug> bugs = bugs_in(after);
    Bug& bug = *std::ranges::find_if(bugs, [&](const Bug& one) { return one.cases().contains(studied.core->id); });
    Admission admission;
    if (!bug.is_announced() || (is_for_filing(studied.stage) && !bug.is_for_filing())) {
      if (!dossier) return std::nullopt;
      admission.fresh = dossier;
      admission.fresh->id = *std::ranges::find_if(ids.begin(), ids.end() - 1,
                                                  [&](const std::string& id) { return !is_taken(after, id); });
      admission.fresh->known_as = catalogued_as(bug, catalogued_bugs());
      bug.add(*admission.fresh);
      after.add(*admission.fresh);
    } else if (bug.cases().size() > kMostStoredCases && !joins_announced_bugs(bug, *knowledge())) {
      keep_in_memory(added);
    }
    if (!store(added, admission.fresh)) continue;
    admission.id = bug.first().id;
    ledger_ = std::move(after);
    note_tried(news);
    if (const std::scoped_lock briefly(mutex_); admission.fresh) announced_.insert(admission.id);
    publish(std::move(bugs));
    return admission;
  }
}

void Tracker::keep_in_memory(const Ledger& news) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, one] : news.cases()) {
    if (!ledger_.cases().contains(id)) unstored_.insert(id);
  }
}

void Tracker::note_tried(const Ledger& news) {
  const std::scoped_lock lock(mutex_);
  const auto is_here = [this](const Sighting& sighting) { return sighting.setting.builds_like(setting_); };
  for (const auto& [case_id, sightings] : news.sightings()) {
    if (std::ranges::any_of(sightings, is_here)) tried_.insert(case_id);
  }
}

std::vector<Tracker::Unfiled> Tracker::unfiled() {
  const std::scoped_lock lock(writing_);
  std::erase_if(unfiled_, [&](const Unfiled& one) {
    return is_finding_folder(campaign_->root() / CampaignFolder::folder_of(one.dossier.id));
  });
  return unfiled_;
}

Ledger Tracker::to_store(const Bug& bug) const {
  const std::scoped_lock lock(mutex_);
  return bug.without(unstored_);
}

}  // namespace warpdiff
