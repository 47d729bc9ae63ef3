#include "reports/summary.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpdiff {
namespace {

std::string work_done(const Tally& tally) {
  const auto programs = static_cast<double>(total(tally.programs));
  const auto statements = static_cast<double>(total(tally.statements));
  std::string text = fmt::format("{} programs in {:.0f} s", programs, tally.seconds);
  if (programs == 0) return text + "\n";
  text += fmt::format(" ({:.0f}/s), {:.0f} statements each, {:.0f}% of them live; {} PTX and {} SASS opcodes seen\n",
                      programs / tally.seconds, statements / programs,
                      100 * static_cast<double>(total(tally.live_statements)) / statements, tally.ptx_opcodes.size(),
                      tally.sass_opcodes.size());
  for (const auto& [strategy, count] : tally.programs) {
    text += fmt::format("  {}: {} programs, {} hits", strategy, count, count_of(tally.hits, strategy));
    text += strategy == "sweep" ? fmt::format(", {:.1f}% of pairs\n", 100 * share_of_pairs(tally)) : "\n";
  }
  if (!tally.executed) text += "Nothing was executed: these programs were only compiled.\n";
  return text;
}

std::string loose_ends(const Summary& summary) {
  std::string text;
  const auto mention = [&](uint64_t count, std::string_view what) {
    if (count > 0) text += fmt::format("{}: {}\n", what, count);
  };
  const Tally& tally = summary.tally;
  uint64_t inherited = total(tally.hits_by_bug);
  for (const FindingRecord& finding : summary.findings) inherited -= count_of(tally.hits_by_bug, finding.id);
  mention(inherited, "Hits of bugs known from other campaigns");
  mention(summary.pending_hits, "Hits that the next `fuzz` of this folder will examine");
  mention(count_of(tally.examinations, "dropped"), "Familiar-looking hits dropped unexamined");
  mention(count_of(tally.examinations, "flaky"), "Hits that did not repeat (see flaky/)");
  mention(count_of(tally.examinations, "disputed"), "Hits where the interpreter is the suspect (see disputed/)");
  mention(count_of(tally.verdicts, "invalid"), "Invalid programs, which are warpdiff's own fault (see invalid/)");
  return text;
}

}  // namespace

Summary summarise(const CampaignFolder& folder) { return {folder.tally(), folder.findings(), folder.count_pending()}; }

uint64_t hits_of(const Summary& summary, const FindingRecord& finding) {
  return std::max<uint64_t>(1, count_of(summary.tally.hits_by_bug, finding.id));
}

uint64_t findings_with(const Summary& summary, const FeatureInfo& feature) {
  return std::ranges::count_if(summary.findings, [&](const FindingRecord& finding) {
    return std::ranges::find(finding.features, feature.name) != finding.features.end();
  });
}

double share_of_pairs(const Tally& tally) {
  if (tally.pair_kernels_a_pass == 0) return 0;
  return std::min(1.0, static_cast<double>(tally.next.pair_kernel) / static_cast<double>(tally.pair_kernels_a_pass));
}

std::string summary_text(const Summary& summary) {
  std::string text = work_done(summary.tally) + loose_ends(summary);
  const size_t count = summary.findings.size();
  if (count == 0) return text + "\nNo findings.\n";
  text += fmt::format("\n{} finding{}, in findings/ID:\n{:<25} {:>6} {:>8}  {}\n", count, count == 1 ? "" : "s", "ID",
                      "HITS", "FIRST", "TITLE");
  for (const FindingRecord& finding : summary.findings) {
    text += fmt::format("{:<25} {:>6} {:>6.0f} s  {}\n", finding.id, hits_of(summary, finding),
                        finding.first_seen_seconds, finding.title);
  }
  return text;
}

std::string features_text(const Summary& summary) {
  constexpr std::string_view kRow = "{:<22} {:>10} {:>12} {:>9}\n";
  std::string text = fmt::format(kRow, "FEATURE", "GENERATED", "INTERPRETED", "FINDINGS");
  for (const FeatureInfo& feature : kFeatures) {
    const std::string name(feature.name);
    text += fmt::format(kRow, name, count_of(summary.tally.generated, name), count_of(summary.tally.interpreted, name),
                        findings_with(summary, feature));
  }
  return text;
}

std::string patterns_text(const std::vector<KnownBug>& forms) {
  std::string text;
  for (const KnownBug& form : forms) {
    for (const Example& example : form.examples) {
      if (const Labels& shunned = example.cause.shunned; !shunned.empty()) {
        text += fmt::format("{:<25} Once it repeats, generate no program with all of: {}.\n", form.id,
                            fmt::join(shunned, ", "));
      }
      if (!example.cause.pattern) continue;
      const Labels& context = example.cause.pattern->context;
      text += fmt::format("{:<25} {}", form.id, describe_workaround(*example.cause.pattern));
      text += context.empty() ? "\n" : fmt::format(" Only with: {}.\n", fmt::join(context, ", "));
    }
  }
  return text.empty() ? "No patterns.\n" : text;
}

}  // namespace warpdiff
