#include "runner/campaign/triage_desk.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "corpus/store/files.h"
#include "corpus/triage/naming.h"
#include "corpus/triage/recognise.h"
#include "generator/input_error.h"
#include "runner/campaign/interrupt.h"
#include "runner/campaign/recall.h"
#include "runner/harness/filing.h"
#include "runner/harness/triage_backend.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// More are still learnt, for as long as the run lasts.
constexpr size_t kMostStoredForms = 48;

void count_explained(const std::vector<std::string>& bugs, Tally& tally) {
  ++tally.examinations["explained"];
  for (const std::string& id : bugs) ++tally.hits_by_bug[id];
}

fs::path place_of(const std::string& id, const CampaignFolder& folder) {
  return folder.root() / CampaignFolder::folder_of(id);
}

Neighbours stored_neighbours(const fs::path& finding) {
  try {
    return read_neighbours(finding, read_finding_record(finding).position);
  } catch (const InputError&) {
    return {};  // It is named when the findings are listed.
  }
}

bool is_from_gpu(const Hit& hit, const Testbed& testbed) {
  return testbed.cards && !fails_to_compile(hit.failure.outcome.verdict);
}

KnownBug first_form(const Finding& finding) {
  return {finding.id, finding.failure, finding.explanation.stage, finding.examples};
}

}  // namespace

TriageDesk::TriageDesk(const CampaignFolder& folder, const RunRecord& run, Labels not_avoided, Listener listener)
    : folder_(folder),
      run_name_(run.name),
      listener_(std::move(listener)),
      held_(folder, run),
      catalog_(std::move(not_avoided)),
      register_(folder) {}

void TriageDesk::learn_those_present(std::vector<KnownBug> forms, const CampaignFolder& from, Harness& harness) {
  const auto neighbours_of = [&](const std::string& id) {
    return unfiled_.contains(id) ? unfiled_.at(id).finding.neighbours : stored_neighbours(place_of(id, from));
  };
  const size_t known_before = knowledge()->entries.size();
  Labels failing_no_more;
  for (const auto& [form, still_fails] : check_forms(std::move(forms), harness, neighbours_of)) {
    if (!still_fails) {
      failing_no_more.insert(form.id);
      continue;
    }
    catalog_.learn(form);
    if (listener_.on_form) listener_.on_form(form);
  }
  const auto known = knowledge();
  const std::scoped_lock lock(mutex_);
  for (const std::string& id : failing_no_more) {
    if (known->with_id(id) != nullptr || !gone_.insert(id).second) continue;
    listener_.say(fmt::format("{} does not fail here: it is fixed in {}, and its patterns are dropped", id,
                              describe(harness.testbed().setting())));
  }
  const size_t present = known->entries.size() - known_before;
  if (present > 0) listener_.say(fmt::format("known from {}: {} still present", from.root().string(), present));
}

void TriageDesk::recall(const CampaignFolder& other, Harness& harness) {
  std::vector<KnownBug> forms = other.forms();
  std::erase_if(forms, [&](const KnownBug& form) { return !is_finding_folder(place_of(form.id, other)); });
  const auto lock = catalog_.lock_for_grouping();
  learn_those_present(std::move(forms), other, harness);
}

bool TriageDesk::read_news(Harness& harness) {
  const auto is_unseen = [this](const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return forms_seen_.insert(name).second;
  };
  // A bug is registered before any form of it is saved, so the register is read second.
  std::vector<KnownBug> forms = folder_.forms(is_unseen);
  for (Confirmation& confirmation : register_.catch_up()) {
    KnownBug form = first_form(confirmation.finding);
    if (!is_finding_folder(place_of(form.id, folder_))) unfiled_[form.id] = std::move(confirmation);
    if (is_unseen(CampaignFolder::file_name_of(form))) forms.push_back(std::move(form));
  }
  // Knowing a bug that nobody can file would hide it.
  std::erase_if(forms, [&](const KnownBug& form) {
    return !unfiled_.contains(form.id) && !is_finding_folder(place_of(form.id, folder_)) &&
           knowledge()->with_id(form.id) == nullptr;
  });
  const auto before = knowledge();
  if (!forms.empty()) learn_those_present(std::move(forms), folder_, harness);
  return knowledge() != before;
}

void TriageDesk::catch_up(Harness& harness) {
  std::vector<Finding> orphans;
  auto lock = catalog_.lock_for_grouping();
  read_news(harness);
  const auto known = knowledge();
  std::erase_if(unfiled_, [&](const auto& entry) {
    const auto& [id, confirmation] = entry;
    const KnownBug* bug = known->with_id(id);
    if (bug == nullptr || is_finding_folder(place_of(id, folder_))) return true;
    if (folder_.is_running(confirmation.run)) return false;
    folder_.save(first_form(confirmation.finding));
    Finding& orphan = orphans.emplace_back(confirmation.finding);
    orphan.failure.outcome = bug->failure.outcome;
    orphan.title = title_of(orphan);
    return true;
  });
  lock.unlock();
  for (const Finding& orphan : orphans) file(orphan, harness);
}

bool TriageDesk::claim(const Finding& finding, Harness& harness) {
  if (read_news(harness)) return false;
  if (!is_finding_folder(place_of(finding.id, folder_)) && !register_.add({run_name_, finding})) return false;
  store(first_form(finding));
  return true;
}

void TriageDesk::store(const KnownBug& form) {
  std::unique_lock lock(mutex_);
  if (!forms_seen_.insert(CampaignFolder::file_name_of(form)).second) return;
  lock.unlock();
  folder_.save(form);
}

void TriageDesk::file(const Finding& finding, Harness& harness) {
  const fs::path place = place_of(finding.id, folder_);
  if (is_finding_folder(place)) return;
  // What is left of a folder that lost its record is written over.
  const fs::path draft = fs::exists(place) && !is_finding_folder(place) ? place : temporary_beside(place);
  try {
    file_finding(finding, harness, draft);
    if (draft != place && !publish_folder(draft, place)) return;
  } catch (...) {
    filing_failed_ = true;
    throw;
  }
  listener_.say(fmt::format("found {}\n  {}", read_finding_record(place).title, place.string()));
  if (listener_.on_bug) listener_.on_bug(finding);
}

Examination TriageDesk::examine(const Hit& hit, Harness& harness, std::function<bool()> should_stop, Tally& tally) {
  const auto new_form = [&](const KnownBug& form) {
    if (knowledge()->with_id(form.id)->examples.size() <= kMostStoredForms) store(form);
    if (listener_.on_form) listener_.on_form(form);
  };
  const Discoveries discoveries = {.new_bug = [&](const Finding& finding) { file(finding, harness); },
                                   .new_form = new_form,
                                   .claim = [&](const Finding& finding) { return claim(finding, harness); }};
  const TriageBackend backend = backend_on(harness, hit.neighbours, std::move(should_stop));
  Examination examination = warpdiff::examine(hit, catalog_, backend, discoveries);
  for (const double seconds : examination.reduction_seconds) {
    ++tally.reduction_seconds[fmt::format("{:.0f}", std::ceil(seconds))];
  }
  switch (examination.end) {
    case Examination::End::kExplained: count_explained(examination.bugs, tally); break;
    case Examination::End::kFlaky:
      set_aside_as_flaky(hit, tally);
      // Among several GPUs it has already failed on two, so neither is to blame.
      if (const Testbed& testbed = harness.testbed(); is_from_gpu(hit, testbed) && testbed.cards->size() == 1) {
        testbed.cards->note_flaky(testbed.gpu.value());
      }
      break;
    case Examination::End::kDisputed:
      ++tally.examinations["disputed"];
      folder_.set_aside("disputed", hit.origin, examination.disputed.value_or(hit.specimen.program));
      break;
    case Examination::End::kInterrupted: held_.hold(hit); return examination;
  }
  held_.settle(hit);
  return examination;
}

void TriageDesk::set_aside_as_flaky(const Hit& hit, Tally& tally) const {
  ++tally.examinations["flaky"];
  folder_.set_aside("flaky", hit.origin, hit.specimen.program);
}

bool TriageDesk::disprove(const Hit& hit, const Gpu& seen_on, Harness& harness, Tally& tally) const {
  const std::shared_ptr<Cards> cards = harness.testbed().cards;
  if (!is_from_gpu(hit, harness.testbed()) || cards->size() == 1) return false;
  if (!is_pass(backend_on(harness, hit.neighbours).retest(hit.specimen, hit.failure).verdict)) return false;
  cards->note_flaky(seen_on);
  set_aside_as_flaky(hit, tally);
  return true;
}

fs::path TriageDesk::await_filing(const std::string& id, Harness& harness) {
  fs::path place = place_of(id, folder_);
  while (!is_finding_folder(place) && !filing_failed_) {
    if (is_interrupted()) throw MachineError(fmt::format("interrupted before {} was filed", id));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    catch_up(harness);
  }
  return place;
}

bool TriageDesk::recognise(const Hit& hit, Harness& harness, Tally& tally) const {
  const auto bugs = warpdiff::recognise(hit, *knowledge(), backend_on(harness, hit.neighbours));
  if (bugs) count_explained(*bugs, tally);
  return bugs.has_value();
}

std::map<std::string, bool> TriageDesk::presence() const {
  std::map<std::string, bool> presence;
  const auto known = knowledge();
  for (const auto& entry : known->entries) presence[entry->bug.id] = true;
  const std::scoped_lock lock(mutex_);
  for (const std::string& id : gone_) presence.emplace(id, false);
  return presence;
}

}  // namespace warpdiff
