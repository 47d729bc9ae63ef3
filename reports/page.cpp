#include "reports/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "corpus/patterns/avoid.h"
#include "corpus/store/json_forms.h"
#include "generator/embedded.h"
#include "generator/emit/emit.h"
#include "reports/changed_lines.h"
#include "reports/evidence_files.h"
#include "reports/evidence_json.h"
#include "reports/inputs.h"
#include "reports/shell.h"
#include "reports/summary_json.h"

namespace warpdiff {

using nlohmann::json;

namespace {

// So that a browser still opens the page of a very large campaign, each text gets less room as findings grow in number.
size_t room_for_a_text(size_t findings) {
  constexpr size_t kRoomForOneOfEach = size_t{8} << 20;
  return std::clamp<size_t>(kRoomForOneOfEach / std::max<size_t>(findings, 1), 2 << 10, 64 << 10);
}

// Whole lines, unless the first is too long by itself.
json excerpt(std::string_view text, size_t room) {
  if (text.size() > room) room = std::min(text.rfind('\n', room), room - 1) + 1;
  const std::string_view kept = text.substr(0, room);
  const std::string_view rest = text.substr(kept.size());
  return {{"text", kept}, {"omitted_lines", std::ranges::count(rest, '\n') + !(rest.empty() || rest.ends_with('\n'))}};
}

// The numbers of the changed lines, as far as an excerpt of that room can reach.
std::vector<size_t> line_numbers(const std::vector<bool>& changed, size_t room) {
  constexpr size_t kShortLine = 8;
  std::vector<size_t> numbers;
  for (size_t line = 0; line < std::min(changed.size(), room / kShortLine); ++line) {
    if (changed[line]) numbers.push_back(line);
  }
  return numbers;
}

json evidence_record(const Evidence& evidence, size_t room) {
  json record;
  record["kernel"] = excerpt(evidence.kernel, room);
  record["workaround"] = excerpt(evidence.workaround_diff(), room);
  record["differences"] = evidence.differences;
  record["log"] = excerpt(evidence.log, room);
  record["failing"]["build"] = evidence.failing.build;
  record["passing"]["build"] = evidence.passing.label();
  for (const auto& [kind, code] : {std::pair("ptx", &Listing::ptx), std::pair("sass", &Listing::sass)}) {
    const std::string& failing = evidence.failing.*code;
    const std::string& passing = evidence.passing.*code;
    const ChangedLines changed =
        failing.empty() || passing.empty() ? ChangedLines() : changed_instructions(failing, passing);
    (record["failing"][kind] = excerpt(failing, room))["changed"] = line_numbers(changed.before, room);
    (record["passing"][kind] = excerpt(passing, room))["changed"] = line_numbers(changed.after, room);
  }
  return record;
}

// An old finding has no workaround.cu, so both kernels are written anew, as `replay` builds them.
Evidence evidence_of(const BugSummary& bug, const Program& program) {
  Evidence evidence = read_evidence(bug.folders.front());
  evidence.differences = in_own_types(evidence.differences, program);
  const auto shown = bug.record.cases().find(bug.case_id);
  if (!bug.has_old_wording || shown == bug.record.cases().end()) return evidence;
  const Case& own = *shown->second;
  evidence.kernel = emit_module(own.neighbours.around(program));
  if (const auto cured = own.cause.pattern ? with_workaround(program, *own.cause.pattern) : std::nullopt)
    evidence.cured_kernel = emit_module(own.neighbours.around(*cured));
  return evidence;
}

// A failed compile needs no GPU, but may need its architecture.
std::string replay_command(const BugSummary& bug, const std::filesystem::path& nvrtc) {
  std::string command = "warpdiff replay " + shell_word(bug.folders.front().string());
  if (std::error_code ignored; exists(nvrtc, ignored)) command += " --toolkit " + shell_word(nvrtc.string());
  if (!fails_to_compile(bug.failure.outcome.verdict)) return command;
  return fmt::format("{} --compile-only --arch {}", command, bug.setting.arch.name());
}

void add_details(json& record, const BugSummary& bug, size_t room, const Warn& warn) {
  record["replay"] = replay_command(bug, {});
  record["workaround"] = bug.workaround;
  record["origin"] = bug.origin;
  record["builds"] = bug.explanation.builds;
  const Program program = bug.program();
  record["inputs"] = excerpt(bug.failure.needs_running() ? describe_inputs(program) : "", room);
  try {
    const Evidence evidence = evidence_of(bug, program);
    record["evidence"] = evidence_record(evidence, room);
    record["replay"] = replay_command(bug, evidence.nvrtc);
  } catch (const InputError& error) {
    warn(fmt::format("skipped {}", error.what()));
    record["evidence"] = nullptr;
  }
}

json page_data(const Summary& summary, const Warn& warn) {
  json data = summary_record(summary);
  data["written"] = std::time(nullptr);
  for (const std::filesystem::path& root : summary.campaigns) data["campaigns"].push_back(root.filename());
  for (const FeatureInfo& feature : kFeatures) data["features"][std::string(feature.name)]["about"] = feature.summary;
  json& timeline = data["timeline"] = json::array();
  for (const Moment& moment : summary.tally.timeline) {
    timeline.push_back({{"seconds", moment.seconds}, {"programs", moment.programs}, {"coverage", moment.coverage}});
  }
  const size_t room = room_for_a_text(summary.findings.size());
  for (size_t index = 0; index < summary.findings.size(); ++index) {
    add_details(data["findings"][index], summary.findings[index], room, warn);
  }
  return data;
}

std::string replaced(std::string_view text, char letter, std::string_view by) {
  std::string result;
  for (size_t found = 0; (found = text.find(letter)) != std::string_view::npos; text.remove_prefix(found + 1)) {
    result.append(text.substr(0, found)).append(by);
  }
  result += text;
  return result;
}

// The page is all valid UTF-8, as JSON is.
std::string as_markup(const std::string& text) {
  return replaced(replaced(json::parse(json_line(text)).get<std::string>(), '&', "&amp;"), '<', "&lt;");
}

std::string scripts() {
  std::string text;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("reports/assets/page/") && file.path.ends_with(".js")) text += file.text;
  }
  return text;
}

}  // namespace

std::string summary_page(const Summary& summary, const Warn& warn) {
  // Nothing but a "<" can end a script element, and JSON has that only in strings.
  const std::string data = replaced(json_line(page_data(summary, warn)), '<', "\\u003c");
  return fmt::format(fmt::runtime(embedded_text("reports/assets/page/page.html")),
                     fmt::arg("style", embedded_text("reports/assets/page/page.css")), fmt::arg("script", scripts()),
                     fmt::arg("text", as_markup(summary_text(summary))), fmt::arg("data", data));
}

void write_own_page(const CampaignFolder& campaign) {
  // `report` names damaged files; here they would be named again and again.
  const Summary summary = summarise(CampaignFolder::open(campaign.root(), keep_quiet));
  write_file(campaign.root() / kPageFile, summary_page(summary, keep_quiet));
}

}  // namespace warpdiff
