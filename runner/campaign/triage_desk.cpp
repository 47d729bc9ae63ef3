#include "runner/campaign/triage_desk.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "corpus/triage/recognise.h"
#include "generator/ir/usage.h"
#include "runner/lab/filing.h"
#include "runner/lab/lab_bench.h"

namespace warpdiff {
namespace {

bool never() { return false; }

void count_explained(const std::vector<std::string>& bugs, Tally& tally) {
  ++tally.examinations["explained"];
  for (const std::string& id : bugs) ++tally.hits_by_bug[id];
}

bool can_check(const KnownBug& form, const Rig& rig) {
  return rig.can_show(form.failure) && rig.target().meets(needs_of(form.examples.front().program));
}

// Forms that fail in one way, so that they can share a compile.
struct Alike {
  std::vector<KnownBug> forms;
  std::vector<Specimen> specimens;
};

std::map<std::pair<std::string, Verdict>, Alike> checkable_forms(const CampaignFolder& from, const Rig& rig) {
  std::map<std::pair<std::string, Verdict>, Alike> groups;
  for (KnownBug& form : from.forms()) {
    // A run that was killed may have left the pattern of a finding that it never wrote.
    if (!is_finding_folder(from.root() / CampaignFolder::folder_of(form.id)) || !can_check(form, rig)) continue;
    if (std::optional<Specimen> specimen = specimen_of(form.examples.front().program)) {
      Alike& group = groups[{form.failure.build, form.failure.outcome.verdict}];
      group.specimens.push_back(std::move(*specimen));
      group.forms.push_back(std::move(form));
    }
  }
  return groups;
}

}  // namespace

void TriageDesk::recall(const CampaignFolder& from, Lab& lab) {
  Labels present;
  Labels gone;
  const Neighbours none;
  const Bench bench = bench_on(lab, none, never);
  for (const auto& [way, group] : checkable_forms(from, lab.rig())) {
    const auto& [build, verdict] = way;
    const std::vector<Outcome> outcomes = bench.test(group.specimens, build, !fails_to_compile(verdict));
    for (size_t index = 0; index < outcomes.size(); ++index) {
      // A crash site moves from one toolkit to the next, so only the kind of failure is compared.
      const bool still_fails = outcomes[index].verdict == verdict;
      (still_fails ? present : gone).insert(group.forms[index].id);
      if (still_fails) catalog_.learn(group.forms[index]);
    }
  }
  for (const std::string& id : gone) {
    if (!present.contains(id)) say_(fmt::format("{} does not fail here; its patterns are dropped", id));
  }
  if (!present.empty()) say_(fmt::format("known from {}: {} still present", from.root().string(), present.size()));
}

Examination TriageDesk::examine(const Hit& hit, Lab& lab, std::function<bool()> should_stop, Tally& tally,
                                const std::function<void(const KnownBug&)>& on_form,
                                const std::function<void(const Finding&)>& on_bug) {
  const auto new_bug = [&](Finding finding) {
    const std::filesystem::path folder = folder_.root() / CampaignFolder::folder_of(finding.id);
    if (is_finding_folder(folder)) return;
    if (on_bug) on_bug(finding);
    const std::string news = fmt::format("found {}\n  {}", finding.title, folder.string());
    try {
      file_finding(std::move(finding), lab, folder);
    } catch (...) {
      filing_failed_ = true;
      throw;
    }
    say_(news);
  };
  const auto new_form = [&](const KnownBug& form) {
    folder_.save(form);
    if (on_form) on_form(form);
  };
  const Bench bench = bench_on(lab, hit.neighbours, std::move(should_stop));
  Examination examination = warpdiff::examine(hit, catalog_, bench, {new_bug, new_form});
  for (const double seconds : examination.reduction_seconds) {
    ++tally.reduction_seconds[fmt::format("{:.0f}", std::ceil(seconds))];
  }
  switch (examination.end) {
    case Examination::End::kExplained: count_explained(examination.bugs, tally); break;
    case Examination::End::kFlaky:
      ++tally.examinations["flaky"];
      folder_.set_aside("flaky", hit.origin, hit.specimen.program);
      break;
    case Examination::End::kDisputed:
      ++tally.examinations["disputed"];
      folder_.set_aside("disputed", hit.origin, examination.disputed.value_or(hit.specimen.program));
      break;
    case Examination::End::kInterrupted: folder_.save_pending(hit); return examination;
  }
  folder_.settle(hit);
  return examination;
}

std::filesystem::path TriageDesk::await_filing(const std::string& id) {
  std::filesystem::path folder = folder_.root() / CampaignFolder::folder_of(id);
  while (!is_finding_folder(folder) && !filing_failed_) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return folder;
}

bool TriageDesk::recognise(const Hit& hit, Lab& lab, Tally& tally) const {
  const auto bugs = warpdiff::recognise(hit, *knowledge(), bench_on(lab, hit.neighbours, never));
  if (bugs) count_explained(*bugs, tally);
  return bugs.has_value();
}

}  // namespace warpdiff
