#include "corpus/store/json_forms.h"
#include "reports/summary.h"

namespace warpdiff {

using nlohmann::json;

std::string summary_json(const Summary& summary) {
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
                 {"strategies", json::object()},
                 {"findings", json::array()}};
  for (const auto& [name, programs] : tally.programs) {
    record["strategies"][name] = {{"programs", programs},
                                  {"statements", count_of(tally.statements, name)},
                                  {"live_statements", count_of(tally.live_statements, name)},
                                  {"hits", count_of(tally.hits, name)}};
  }
  for (const FeatureInfo& feature : kFeatures) {
    const std::string name(feature.name);
    record["features"][name] = {{"generated", count_of(tally.generated, name)},
                                {"interpreted", count_of(tally.interpreted, name)},
                                {"findings", findings_with(summary, feature)}};
  }
  for (const FindingRecord& finding : summary.findings) {
    record["findings"].push_back({{"id", finding.id},
                                  {"title", finding.title},
                                  {"verdict", finding.failure.outcome.verdict},
                                  {"stage", finding.stage},
                                  {"hits", hits_of(summary, finding)},
                                  {"first_seen_seconds", finding.first_seen_seconds},
                                  {"shown_by", finding.shown_by},
                                  {"folder", CampaignFolder::folder_of(finding.id).string()}});
  }
  return json_line(record);
}

std::string patterns_json(const std::vector<KnownBug>& forms) {
  std::string text;
  for (const KnownBug& form : forms) text += json_line(form);
  return text;
}

}  // namespace warpdiff
