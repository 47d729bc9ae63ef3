#include "reports/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "corpus/dedup/related.h"
#include "corpus/dedup/same_bug.h"
#include "corpus/record/ordinary.h"
#include "corpus/store/corpus_folder.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/stored_record.h"
#include "reports/bug_report.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

std::vector<HostSummary> hosts_of(std::vector<RunRecord> runs) {
  std::ranges::stable_sort(runs, {}, &RunRecord::last_heard);
  std::map<std::pair<std::string, std::string>, HostSummary> by_place;
  for (const RunRecord& run : runs) {
    HostSummary& site =
        by_place.try_emplace({run.host, describe(run.setting)}, HostSummary{run.host, run.setting}).first->second;
    ++site.runs;
    if (!run.has_ended) ++(is_running(run) ? site.running : site.killed);
    site.last_heard = run.last_heard;
    site.peak_memory = std::max(site.peak_memory, run.peak_memory);
    site.programs += total(run.tally.programs);
    site.hits += total(run.tally.hits);
    site.flaky += count_of(run.tally.examinations, "flaky");
    site.dropped += count_of(run.tally.examinations, "dropped");
    for (const auto& [event, count] : run.tally.health) site.health[event] += count;
  }
  std::vector<HostSummary> sites;
  for (auto& [place, site] : by_place) sites.push_back(std::move(site));
  return sites;
}

// A finding of the first format named its stage without looking at the code.
void correct_stage(BugSummary& bug) {
  const std::vector<const DedupEvidence*> evidence = bug.record.evidence();
  std::string& stage = bug.explanation.stage;
  if (evidence.empty() || std::ranges::count(evidence, stage, &DedupEvidence::stage) > 0) return;
  // Whether it is for filing was settled on the kernel that its report shows.
  if (!is_for_filing(stage) || !is_for_filing(evidence.front()->stage)) return;
  if (bug.title.starts_with(stage + ":")) bug.title.replace(0, stage.size(), evidence.front()->stage);
  stage = evidence.front()->stage;
}

std::vector<std::string> toolkits_tried(const Summary& summary) {
  std::set<std::string, decltype(&is_older)> toolkits(is_older);
  for (const HostSummary& site : summary.sites) toolkits.insert(site.setting.toolkit);
  for (const BugSummary& bug : summary.findings) {
    for (const SettingStanding& one : bug.standings) toolkits.insert(one.setting.toolkit);
  }
  return {toolkits.begin(), toolkits.end()};
}

void rank(Summary& summary) {
  const std::string newest = summary.toolkits.empty() ? "" : summary.toolkits.back();
  for (BugSummary& bug : summary.findings) {
    const Program program = bug.program();
    Merits& merits = bug.merits;
    merits.in_newest = standing_in_newest(newest, bug.standings, bug.known_as);
    merits.is_silent = bug.failure.outcome.verdict == Verdict::kMismatch;
    // No compiler makes such PTX of C++.
    const bool needs_raw_ptx = bug.failure.build == "raw-ptx" && !bug.is_in_plain_cuda();
    merits.language = needs_raw_ptx ? Language::kPtx : language_of(program);
    merits.has_ordinary_inputs = !bug.failure.needs_running() || (has_ordinary_values(program) && !bug.is_ambiguous);
  }
  std::ranges::stable_sort(summary.findings, {}, &BugSummary::first_seen_seconds);
  std::ranges::stable_sort(summary.findings, &Merits::outranks, &BugSummary::merits);
  for (size_t index = 0; index < summary.findings.size(); ++index) summary.findings[index].rank = index + 1;
}

// Each announcement was counted as a bug that its strategy and its build found first.
void count_once(const Bug& bug, Tally& tally) {
  const Announcement& earliest = *std::ranges::min_element(bug.announcements(), {}, &Announcement::first_seen_seconds);
  const auto take_back = [](Counts& counts, const std::string& key) {
    if (count_of(counts, key) > 0) --counts[key];
  };
  for (const Announcement& later : bug.announcements()) {
    const std::string strategy = strategy_of(later.origin);
    if (&later == &earliest || strategy.empty() || !later.explanation.is_for_filing()) continue;
    take_back(tally.bugs, strategy);
    take_back(tally.hunt_bugs, tally.hunt_bugs.contains(later.hunted_in) ? later.hunted_in : "G,O3");
  }
}

// Gathers campaigns one by one.
class Merger {
 public:
  void add(const CampaignFolder& folder) {
    const fs::path root = fs::canonical(folder.root());
    if (std::ranges::find(summary_.campaigns, root) != summary_.campaigns.end()) return;
    summary_.campaigns.push_back(root);
    summary_.pending_hits += folder.count_pending();
    summary_.corpus += count_corpus(root);
    std::vector<RunRecord> runs = folder.runs();
    Tally& tally = tallies_.emplace_back(folder.tally(runs));
    const Ledger ledger = read_ledger(folder, runs);
    for (const Announcement& finding : ledger.announcements()) {
      // A finding that was saved just before a kill may not have been counted yet.
      uint64_t& hits = tally.hits_by_bug[finding.id];
      hits = std::max<uint64_t>(hits, 1);
      filings_[finding.folder] = {root / CampaignFolder::folder_of(finding.folder.filename()), hits};
    }
    if (!ledger_.is_empty()) {
      for (const Link& link : links_between(ledger, ledger_)) ledger_.add(link);
    }
    ledger_.add(ledger);
    std::ranges::move(runs, std::back_inserter(runs_));
  }

  Summary finish() && {
    summary_.tally = merged(tallies_);
    summary_.sites = hosts_of(std::move(runs_));
    std::vector<Bug> bugs = bugs_in(ledger_);
    std::erase_if(bugs, std::not_fn(&Bug::is_announced));
    summary_.inherited_hits = total(summary_.tally.hits_by_bug);

    for (const Bug& bug : bugs) {
      if (!bug.is_for_filing()) summary_.not_for_filing.push_back(summary_of(bug));
    }
    std::erase_if(bugs, std::not_fn(&Bug::is_for_filing));
    const std::vector<std::vector<size_t>> related = possibly_related(bugs);
    for (Bug& bug : bugs) summary_.findings.push_back(summary_of(std::move(bug)));
    for (size_t index = 0; index < related.size(); ++index) {
      for (const size_t other : related[index]) summary_.findings[index].related.push_back(summary_.findings[other].id);
    }
    summary_.toolkits = toolkits_tried(summary_);
    rank(summary_);
    return std::move(summary_);
  }

 private:
  BugSummary summary_of(Bug record) {
    BugSummary bug = {record.first()};
    // Campaigns of the first format gave one id to different bugs.
    if (!ids_.insert(bug.id).second) bug.id += "-" + bug.case_id.substr(0, 4);
    for (const Announcement& finding : record.announcements()) {
      const auto& [folder, hits] = filings_.at(finding.folder);
      bug.merits.hits += hits;
      summary_.inherited_hits -= hits;
      bug.folders.insert(&finding == &record.first() ? bug.folders.begin() : bug.folders.end(), folder);
      bug.first_seen_seconds = std::min(bug.first_seen_seconds, finding.first_seen_seconds);
      if (finding.id != bug.id && std::ranges::count(bug.aliases, finding.id) == 0) bug.aliases.push_back(finding.id);
    }
    count_once(record, summary_.tally);
    bug.standings = standings_of(record);
    bug.toolkits = toolkit_history(bug.standings);
    bug.known_as = catalogued_as(record, catalogued_bugs());
    bug.record = std::move(record);
    correct_stage(bug);
    return bug;
  }

  struct Filing {
    fs::path folder;
    uint64_t hits;
  };

  Summary summary_;
  std::vector<Tally> tallies_;
  std::vector<RunRecord> runs_;
  Ledger ledger_;
  std::map<fs::path, Filing> filings_;  // By the folder as it was read.
  Labels ids_;
};

}  // namespace

bool BugSummary::is_in_plain_cuda() const {
  return shows_in_plain_cuda(failure, explanation) ||
         std::ranges::any_of(record.cases(), [](const auto& one) { return is_plain_build(one.second->failure.build); });
}

Program BugSummary::program() const {
  const auto shown = record.cases().find(case_id);
  return shown == record.cases().end() ? Program() : reduced_program_of(*this, *shown->second);
}

Summary summarise(std::span<const CampaignFolder> folders) {
  Merger merger;
  for (const CampaignFolder& folder : folders) merger.add(folder);
  return std::move(merger).finish();
}

Summary summarise(const CampaignFolder& folder) { return summarise(std::span(&folder, 1)); }

std::string strategy_of(std::string_view origin) {
  if (origin.starts_with("seed ")) return "random";
  if (origin.starts_with("mutant ")) return "guided";
  for (const char* profile : {"large kernel ", "cpp kernel ", "library kernel "}) {
    if (origin.starts_with(profile)) return "realistic";
  }
  return origin.find(" kernel ") == std::string_view::npos ? "" : "sweep";
}

Counts count_findings(const Summary& summary) {
  Counts counts;
  for (const BugSummary& bug : summary.findings) {
    for (const std::string& feature : bug.features) ++counts[feature];
  }
  return counts;
}

double share_of_pairs(const Tally& tally) {
  if (tally.pair_kernels_a_pass == 0) return 0;
  return std::min(1.0, static_cast<double>(tally.next.pair_kernel) / static_cast<double>(tally.pair_kernels_a_pass));
}

double share_of_invalid_mutants(const Tally& tally) {
  const uint64_t tried = count_of(tally.mutations, "tried");
  return tried == 0 ? 0 : static_cast<double>(count_of(tally.mutations, "undefined")) / static_cast<double>(tried);
}

}  // namespace warpdiff
