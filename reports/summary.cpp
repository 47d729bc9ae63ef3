#include "reports/summary.h"

#include <algorithm>

#include "corpus/store/corpus_folder.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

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
    for (FindingRecord& finding : folder.findings()) {
      // A finding that was saved just before a kill may not have been counted yet.
      uint64_t& hits = tally.hits_by_bug[finding.id];
      hits = std::max<uint64_t>(hits, 1);
      add(std::move(finding), root);
    }
    std::ranges::move(runs, std::back_inserter(runs_));
  }

  Summary finish() && {
    summary_.tally = merged(tallies_);
    std::ranges::stable_sort(runs_, {}, &RunRecord::last_heard);
    summary_.sites = sites();
    note_hits_and_sightings();
    std::ranges::stable_sort(summary_.findings, {}, &Bug::first_seen_seconds);
    return std::move(summary_);
  }

 private:
  void add(FindingRecord finding, const fs::path& root) {
    const Outcome& outcome = finding.failure.outcome;
    size_t index = summary_.findings.size();
    if (const auto known = by_id_.find(finding.id); known != by_id_.end()) index = known->second;
    if (is_grouped_by_signature(outcome.verdict) && !outcome.signature.empty()) {
      // Within one campaign, triage has had the last word on what is one bug.
      const Origin& first = by_signature_.try_emplace(outcome.signature, Origin{index, root}).first->second;
      if (first.root != root && !by_id_.contains(finding.id)) index = first.index;
    }
    by_id_[finding.id] = index;
    const fs::path folder = root / CampaignFolder::folder_of(finding.id);
    if (index == summary_.findings.size()) {
      summary_.findings.push_back({std::move(finding), 0, {folder}});
      return;
    }
    Bug& bug = summary_.findings[index];
    bug.first_seen_seconds = std::min(bug.first_seen_seconds, finding.first_seen_seconds);
    bug.folders.push_back(folder);
    // Being found is a sighting, and older than any run's.
    refound_.push_back({.setting = finding.setting, .presence = {{bug.id, true}}});
  }

  void note_hits_and_sightings() {
    std::vector<RunRecord> witnesses = std::move(refound_);
    for (const RunRecord& run : runs_) {
      RunRecord& witness = witnesses.emplace_back(RunRecord{.setting = run.setting});
      for (const auto& [id, is_present] : run.presence) {
        if (by_id_.contains(id)) witness.presence[summary_.findings[by_id_.at(id)].id] = is_present;
      }
    }
    const std::vector<FindingRecord> records(summary_.findings.begin(), summary_.findings.end());
    Sightings sightings = sightings_of(records, witnesses);
    for (Bug& bug : summary_.findings) bug.sightings = std::move(sightings[bug.id]);
    for (const auto& [id, index] : by_id_) summary_.findings[index].hits += count_of(summary_.tally.hits_by_bug, id);
  }

  [[nodiscard]] std::vector<HostSummary> sites() const {
    std::map<std::pair<std::string, std::string>, HostSummary> by_place;
    for (const RunRecord& run : runs_) {
      HostSummary& site =
          by_place.try_emplace({run.host, describe(run.setting)}, HostSummary{run.host, run.setting}).first->second;
      ++site.runs;
      if (!run.has_ended) ++(is_running(run) ? site.running : site.killed);
      site.last_heard = run.last_heard;
      site.peak_memory = std::max(site.peak_memory, run.peak_memory);
      site.programs += total(run.tally.programs);
      site.hits += total(run.tally.hits);
      site.flaky += count_of(run.tally.examinations, "flaky");
      for (const auto& [event, count] : run.tally.health) site.health[event] += count;
    }
    std::vector<HostSummary> sites;
    for (auto& [place, site] : by_place) sites.push_back(std::move(site));
    return sites;
  }

  struct Origin {
    size_t index;
    fs::path root;
  };

  Summary summary_;
  std::vector<Tally> tallies_;
  std::vector<RunRecord> runs_;
  std::vector<RunRecord> refound_;
  std::map<std::string, size_t> by_id_;  // Indexes of the findings. Several ids may be one bug's.
  std::map<std::string, Origin> by_signature_;
};

Labels toolkits_where(const Bug& bug, bool is_present) {
  Labels toolkits;
  for (const Sighting& sighting : bug.sightings) {
    if (sighting.is_present == is_present) toolkits.insert(sighting.setting.toolkit);
  }
  return toolkits;
}

}  // namespace

Summary summarise(std::span<const CampaignFolder> folders) {
  Merger merger;
  for (const CampaignFolder& folder : folders) merger.add(folder);
  return std::move(merger).finish();
}

Summary summarise(const CampaignFolder& folder) { return summarise(std::span(&folder, 1)); }

Labels affected_toolkits(const Bug& bug) { return toolkits_where(bug, true); }

Labels fixed_toolkits(const Bug& bug) {
  Labels toolkits = toolkits_where(bug, false);
  for (const std::string& affected : affected_toolkits(bug)) toolkits.erase(affected);
  return toolkits;
}

Counts count_findings(const Summary& summary) {
  Counts counts;
  for (const Bug& bug : summary.findings) {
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
