#include "reports/summary_json.h"

#include "corpus/store/record_json.h"
#include "reports/health.h"

namespace warpdiff {

using nlohmann::json;

namespace {

json strategies_of(const Tally& tally) {
  json strategies = json::object();
  for (const auto& [name, programs] : tally.programs) {
    strategies[name] = {{"programs", programs},
                        {"statements", count_of(tally.statements, name)},
                        {"live_statements", count_of(tally.live_statements, name)},
                        {"ptx_instructions", count_of(tally.ptx_instructions, name)},
                        {"hits", count_of(tally.hits, name)},
                        {"bugs", count_of(tally.bugs, name)},
                        {"coverage", count_of(tally.coverage, name)},
                        {"split", count_of(tally.split, name)}};
  }
  return strategies;
}

json hunts_of(const Tally& tally) {
  json hunts = json::object();
  for (const auto& [name, programs] : tally.hunt_programs) {
    hunts[name] = {{"programs", programs},
                   {"core_seconds", static_cast<double>(count_of(tally.hunt_milliseconds, name)) / 1000},
                   {"ptx_instructions", count_of(tally.hunt_ptx_instructions, name)},
                   {"bugs", count_of(tally.hunt_bugs, name)},
                   {"split", count_of(tally.hunt_split, name)}};
  }
  return hunts;
}

json core_seconds_of(const Tally& tally) {
  json seconds = json::object();
  for (const auto& [use, milliseconds] : tally.core_milliseconds)
    seconds[use] = static_cast<double>(milliseconds) / 1000;
  return seconds;
}

json features_of(const Summary& summary) {
  const Counts findings = count_findings(summary);
  json features;
  for (const FeatureInfo& feature : kFeatures) {
    const std::string name(feature.name);
    features[name] = {{"generated", count_of(summary.tally.generated, name)},
                      {"interpreted", count_of(summary.tally.interpreted, name)},
                      {"findings", count_of(findings, name)}};
  }
  return features;
}

json setting_record(const Setting& setting) {
  json record = setting;
  record["setting"] = describe(setting);
  return record;
}

json site_record(const HostSummary& site) {
  json record = setting_record(site.setting);
  const Health health = health_of(site);
  record.update({{"host", site.host},
                 {"runs", site.runs},
                 {"running", site.running},
                 {"killed", site.killed},
                 {"last_heard", site.last_heard},
                 {"peak_memory", site.peak_memory},
                 {"programs", site.programs},
                 {"hits", site.hits},
                 {"flaky", site.flaky},
                 {"health", site.health},
                 {"verdict", health.verdict},
                 {"trouble", health.trouble},
                 {"routine", health.routine}});
  return record;
}

void add_merits_and_status(json& record, const BugSummary& bug, const Summary& summary) {
  const Mark status = bug.record.status();
  record.update({{"rank", bug.rank},
                 {"in_newest", name_of(bug.merits.in_newest)},
                 {"language", name_of(bug.merits.language)},
                 {"ordinary_inputs", bug.merits.has_ordinary_inputs},
                 {"status", name_of(status.kind)},
                 {"note", status.note},
                 {"marks", bug.record.marks()},
                 {"by_toolkit", json::object()}});
  for (const std::string& toolkit : summary.toolkits)
    record["by_toolkit"][toolkit] = name_of(standing_on(toolkit, bug.standings));
}

json bug_record(const BugSummary& bug, const Summary& summary) {
  const bool is_merged = summary.campaigns.size() > 1;
  json record = bug.failure;
  record["id"] = bug.id;
  record["title"] = bug.title;
  record["stage"] = bug.explanation.stage;
  record["in_plain_cuda"] = bug.is_in_plain_cuda();
  record["hits"] = bug.merits.hits;
  record["first_seen_seconds"] = bug.first_seen_seconds;
  record["shown_by"] = bug.shown_by;
  // An absolute path comes out right whichever campaign's folder a script joins it to.
  record["folder"] = is_merged ? bug.folders.front() : CampaignFolder::folder_of(bug.folders.front().filename());
  if (is_merged) record["folders"] = bug.folders;
  record["features"] = bug.features;
  record["toolkits"] = bug.toolkits.affected;
  record["fixed_in"] = bug.toolkits.fixed;
  record["absent_from"] = bug.toolkits.before;
  record["aliases"] = bug.aliases;
  record["known_as"] = or_null(bug.known_as);
  record["possibly_related"] = bug.related;
  record["cases"] = bug.record.cases().size();
  record["rate"] = bug.rate;
  record["settings"] = json::array();
  for (const auto& [setting, standing] : bug.standings) {
    record["settings"].emplace_back(setting_record(setting))["present"] = standing == Standing::kPresent;
  }
  return record;
}

}  // namespace

json summary_record(const Summary& summary) {
  const Tally& tally = summary.tally;
  json record = {{"programs", total(tally.programs)},
                 {"statements", total(tally.statements)},
                 {"live_statements", total(tally.live_statements)},
                 {"seconds", tally.seconds},
                 {"executed", tally.executed},
                 {"hits", total(tally.hits)},
                 {"pending_hits", summary.pending_hits},
                 {"verdicts", tally.verdicts},
                 {"examinations", tally.examinations},
                 {"share_of_pairs", share_of_pairs(tally)},
                 {"ptx_opcodes", tally.ptx_opcodes.size()},
                 {"sass_opcodes", tally.sass_opcodes.size()},
                 {"coverage", count_of(tally.coverage, "all")},
                 {"corpus", summary.corpus},
                 {"mutations", tally.mutations},
                 {"share_of_invalid_mutants", share_of_invalid_mutants(tally)},
                 {"core_seconds", core_seconds_of(tally)},
                 {"health", tally.health},
                 {"strategies", strategies_of(tally)},
                 {"builds", hunts_of(tally)},
                 {"features", features_of(summary)},
                 {"toolkits", summary.toolkits},
                 {"sites", json::array()},
                 {"findings", json::array()},
                 {"not_for_filing", json::array()}};
  for (const HostSummary& site : summary.sites) record["sites"].push_back(site_record(site));
  for (const BugSummary& bug : summary.findings)
    add_merits_and_status(record["findings"].emplace_back(bug_record(bug, summary)), bug, summary);
  if (summary.new_findings) record["new_findings"] = *summary.new_findings;
  for (const BugSummary& bug : summary.not_for_filing) record["not_for_filing"].push_back(bug_record(bug, summary));
  return record;
}

std::string summary_json(const Summary& summary) { return json_line(summary_record(summary)); }

}  // namespace warpdiff
