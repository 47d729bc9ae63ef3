#include <fmt/format.h>

#include <algorithm>

#include "corpus/words.h"
#include "reports/health.h"
#include "reports/shell.h"
#include "reports/summary.h"

namespace warpdiff {
namespace {

std::string work_done(const Summary& summary) {
  const Tally& tally = summary.tally;
  const auto programs = static_cast<double>(total(tally.programs));
  const auto statements = static_cast<double>(total(tally.statements));
  std::string text = summary.campaigns.size() > 1 ? fmt::format("{} campaigns: ", summary.campaigns.size()) : "";
  text += fmt::format("{} in {:.0f} s", so_many(total(tally.programs), "program"), tally.seconds);
  if (programs == 0) return text + "\n";
  text += fmt::format(" ({:.0f}/s), {:.0f} statements each, {:.0f}% of them live; {} PTX and {} SASS opcodes seen\n",
                      programs / tally.seconds, statements / programs,
                      100 * static_cast<double>(total(tally.live_statements)) / statements, tally.ptx_opcodes.size(),
                      tally.sass_opcodes.size());
  if (!tally.executed) text += "Nothing was executed: these programs were only compiled.\n";
  return text;
}

// A dash if no strategy has such a figure.
std::string figure(const Counts& counts, const std::string& key, std::string_view unit = "") {
  return counts.empty() ? "-" : fmt::format("{}{}", count_of(counts, key), unit);
}

std::string strategies_table(const Tally& tally) {
  if (tally.programs.empty()) return "";
  constexpr std::string_view kRow = "{:<9} {:>10} {:>9} {:>6} {:>7} {:>5} {:>9}{}\n";
  std::string text =
      "\n" + fmt::format(kRow, "STRATEGY", "PROGRAMS", "CORE-S", "SPLIT", "HITS", "BUGS", "COVERAGE", "");
  for (const auto& [name, programs] : tally.programs) {
    const std::string remark = name == "sweep" && tally.next.pair_kernel > 0
                                   ? fmt::format("  {:.1f}% of the sweep done", 100 * share_of_pairs(tally))
                                   : "";
    text += fmt::format(kRow, name, programs, count_of(tally.core_milliseconds, name) / 1000,
                        figure(tally.split, name, "%"), count_of(tally.hits, name), figure(tally.bugs, name),
                        figure(tally.coverage, name), remark);
  }
  return text;
}

std::string hunts_table(const Tally& tally) {
  if (tally.hunt_programs.size() < 2) return "";
  constexpr std::string_view kRow = "{:<9} {:>10} {:>9} {:>6} {:>13}\n";
  std::string text = "\n" + fmt::format(kRow, "BUILD", "PROGRAMS", "CORE-S", "SPLIT", "BUGS");
  for (const auto& [name, programs] : tally.hunt_programs) {
    text += fmt::format(kRow, name, programs, count_of(tally.hunt_milliseconds, name) / 1000,
                        figure(tally.hunt_split, name, "%"), count_of(tally.hunt_bugs, name));
  }
  return text;
}

std::string not_for_filing(const Summary& summary) {
  std::string text = summary.not_for_filing.empty() ? "" : "\nAvoided, but not for filing:\n";
  for (const BugSummary& bug : summary.not_for_filing)
    text += on_one_line(fmt::format("{:<25} {}", bug.id, bug.title)) + "\n";
  return text;
}

std::string sites_text(const std::vector<HostSummary>& sites) {
  std::string text = sites.empty() ? "" : "\n";
  for (const HostSummary& site : sites) {
    std::string line = fmt::format("{}, {}: {} in {}", site.host, describe(site.setting),
                                   so_many(site.programs, "program"), so_many(site.runs, "run"));
    if (site.running > 0) line += fmt::format(", {} running", site.running);
    const Health health = health_of(site);
    text += fmt::format("{}\n  {}\n", on_one_line(line), on_one_line(health.verdict));
    for (const auto& [event, count] : health.trouble) text += fmt::format("    {}: {}\n", on_one_line(event), count);
    if (!health.routine.empty()) text += "  Routine:\n";
    for (const auto& [event, count] : health.routine) text += fmt::format("    {}: {}\n", on_one_line(event), count);
  }
  return text;
}

std::string loose_ends(const Summary& summary) {
  std::string text;
  const auto mention = [&](uint64_t count, std::string_view what) {
    if (count > 0) text += fmt::format("{}: {}\n", what, count);
  };
  const Tally& tally = summary.tally;
  mention(count_of(tally.coverage, "all"), "Distinct compiler features");
  mention(summary.corpus, "Programs in the corpus");
  if (const uint64_t tried = count_of(tally.mutations, "tried"); tried > 0) {
    text += fmt::format("Mutants: {}, {:.2f}% of them invalid\n", tried, 100 * share_of_invalid_mutants(tally));
  }
  mention(summary.inherited_hits, "Hits of bugs known from other campaigns");
  mention(summary.pending_hits, "Hits that the next `fuzz` of this folder will examine");
  mention(count_of(tally.examinations, "dropped"), "Hits that an earlier version dropped unexamined");
  mention(count_of(tally.examinations, "flaky"), "Hits that did not repeat (see flaky/)");
  mention(count_of(tally.examinations, "disputed"), "Hits where the interpreter is the suspect (see disputed/)");
  mention(count_of(tally.verdicts, "invalid"), "Invalid programs, which are warpdiff's own fault (see invalid/)");
  return text.empty() ? text : "\n" + text;
}

std::string toolkits_of(const BugSummary& bug, const Summary& summary) {
  std::string text = fmt::format("{}", fmt::join(bug.toolkits.affected, ","));
  const auto& [affected, fixed, before] = bug.toolkits;
  if (!fixed.empty()) text += fmt::format("{}fixed in {}", text.empty() ? "" : "; ", fmt::join(fixed, ","));
  if (!before.empty()) text += fmt::format("; not yet in {}", fmt::join(before, ","));
  if (bug.merits.in_newest == Standing::kNotTried && !summary.toolkits.empty())
    text += fmt::format("{}not tried on {}", text.empty() ? "" : "; ", summary.toolkits.back());
  if (bug.merits.in_newest == Standing::kFixed && fixed.empty() && !affected.empty()) text += "; fixed since";

  return text;
}

std::string relations_of(const BugSummary& bug) {
  std::vector<std::string> parts;
  if (const Mark status = bug.record.status(); status.kind != Mark::Kind::kOpen || !status.note.empty())
    parts.push_back(describe(status));
  if (!bug.aliases.empty()) parts.push_back(fmt::format("also found as {}", fmt::join(bug.aliases, ", ")));
  if (!bug.known_as.empty()) parts.push_back("in the catalogue as " + bug.known_as);
  if (!bug.related.empty()) parts.push_back(fmt::format("possibly related: {}", fmt::join(bug.related, ", ")));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string findings_table(const Summary& summary) {
  const size_t count = summary.findings.size();
  const std::string selected = summary.left_out > 0 ? fmt::format(" ({} more left out)", summary.left_out) : "";
  if (count == 0) return fmt::format("\nNo findings{}.\n", selected);
  constexpr std::string_view kToolkits = "TOOLKITS";
  constexpr std::string_view kRow = "{:>4}  {:<25} {:>6} {:>8}  {:<10}  {:<{}}  {}";
  size_t width = kToolkits.size();
  for (const BugSummary& bug : summary.findings) width = std::max(width, toolkits_of(bug, summary).size());
  std::string text = fmt::format("\n{}{}, in findings/ID:\n", so_many(count, "finding"), selected);
  text += fmt::format(kRow, "RANK", "ID", "HITS", "FIRST", "NEEDS", kToolkits, width, "TITLE") + '\n';
  for (const BugSummary& bug : summary.findings) {
    text += on_one_line(fmt::format(kRow, bug.rank, bug.id, bug.merits.hits,
                                    fmt::format("{:.0f} s", bug.first_seen_seconds), name_of(bug.merits.language),
                                    toolkits_of(bug, summary), width, bug.title));
    text += '\n';
    if (const std::string relations = relations_of(bug); !relations.empty())
      text += "        " + on_one_line(relations) + "\n";
  }
  if (summary.new_findings && !summary.new_findings->empty())
    text += on_one_line("First seen in this run: " + (summary.new_findings->size() == count && count > 1
                                                          ? "all"
                                                          : fmt::to_string(fmt::join(*summary.new_findings, ", ")))) +
            '\n';
  return text;
}

}  // namespace

std::string summary_text(const Summary& summary) {
  return work_done(summary) + strategies_table(summary.tally) + hunts_table(summary.tally) + loose_ends(summary) +
         sites_text(summary.sites) + not_for_filing(summary) + findings_table(summary);
}

std::string features_text(const Summary& summary) {
  constexpr std::string_view kRow = "{:<22} {:>10} {:>12} {:>9}\n";
  const Counts findings = count_findings(summary);
  std::string text = fmt::format(kRow, "FEATURE", "GENERATED", "INTERPRETED", "FINDINGS");
  for (const FeatureInfo& feature : kFeatures) {
    const std::string name(feature.name);
    text += fmt::format(kRow, name, count_of(summary.tally.generated, name), count_of(summary.tally.interpreted, name),
                        count_of(findings, name));
  }
  return text;
}

}  // namespace warpdiff
