#include "runner/replay/name_bug.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/dedup/lookalike.h"
#include "corpus/store/stored_record.h"
#include "corpus/triage/study.h"
#include "generator/input_error.h"
#include "generator/ir/names.h"
#include "reports/shell.h"
#include "runner/compile/ptxas.h"
#include "runner/compile/source_text.h"
#include "runner/harness/compiled_code.h"
#include "runner/ptx/dataflow.h"

namespace warpdiff {
namespace {

constexpr size_t kLongestQuote = 80;
constexpr size_t kMostLookalikes = 3;
// How many instructions before and after those of the cure's line still count as around it.
constexpr int kReach = 3;

// The compilers were given copies, under plainer names.
bool names_file(const std::string& in_ptx, const std::filesystem::path& file) {
  const auto letters = [](std::string name) {
    std::erase_if(name, [](char letter) { return !is_letter(letter) && !is_digit(letter); });
    return name;
  };
  return letters(std::filesystem::path(in_ptx).stem()) == letters(file.stem());
}

bool comes_from(const PtxStatement& statement, const FileCure& cure, FileKind kind) {
  const int first = cure.line();
  const int last = first + static_cast<int>(std::ranges::count(cure.text(), '\n'));
  if (kind == FileKind::kPtx) return statement.is_instruction() && statement.line == first;
  return std::ranges::any_of(statement.origins, [&](const SourceLine& origin) {
    return origin.line >= first && origin.line <= last && names_file(origin.file, cure.source.path);
  });
}

PtxListing around(PtxBody body, const std::function<bool(const PtxStatement&)>& is_centre) {
  PtxNames upstream;
  PtxNames downstream;
  std::set<const PtxStatement*> found;
  const auto is_in = [](const PtxNames& names) {
    return [&names](const std::string& name) { return names.contains(name); };
  };
  for (int step = 0; step <= kReach; ++step) {
    const PtxNames inputs = upstream;
    const PtxNames outputs = downstream;
    for (const PtxStatement& statement : body) {
      const bool feeds =
          step == 0 ? is_centre(statement) : std::ranges::any_of(names_written_by(statement), is_in(inputs));
      const bool is_fed = step == 0 ? feeds : std::ranges::any_of(names_read_by(statement), is_in(outputs));
      if (feeds) std::ranges::move(names_read_by(statement), std::inserter(upstream, upstream.end()));
      if (is_fed) std::ranges::move(names_written_by(statement), std::inserter(downstream, downstream.end()));
      if (feeds || is_fed) found.insert(&statement);
    }
  }
  PtxListing statements;
  for (const PtxStatement* statement : found) statements.push_back(*statement);
  return statements;
}

CompiledCode code_in(CompileResult compiled) {
  if (compiled.cubin.empty()) return {};
  compiled.ptx = print_ptx(parse_ptx(compiled.ptx));
  return compiled_code_of(compiled);
}

Labels ptx_labels(const PtxListing& listing) {
  const Instructions instructions = computing_instructions(print_ptx(listing));
  return {instructions.begin(), instructions.end()};
}

void add_evidence(FileSymptoms& symptoms, const FileCure& cure, FileKind kind) {
  const PtxListing listing = parse_ptx(cure.failing.ptx);
  const CompiledCode failing = code_in(cure.failing);
  for (const CompileResult& cured : cure.cured) symptoms.evidence.twins.push_back(twin_of(failing, code_in(cured)));
  for (const PtxFunction& function : functions_of(listing)) {
    symptoms.evidence.ptx.merge(ptx_labels(around(
        body_of(listing, function), [&](const PtxStatement& statement) { return comes_from(statement, cure, kind); })));
  }
  for (const SourceToken& token : tokens_of(cure.source.text)) {
    constexpr size_t kNearby = 200;
    if (token.end() + kNearby > cure.edit.begin && token.begin < cure.edit.end + kNearby)
      symptoms.words.emplace(token.text);
  }
}

// Of a program that crashes, no site is known. The same ptxas is inside NVRTC, where it is.
Outcome with_crash_site(const Outcome& outcome, const CompileResult& failing, const UserFile& file) {
  const bool is_by_program = outcome.verdict == Verdict::kCompilerCrash && !outcome.names_its_bug();
  if (!is_by_program || failing.stage != "ptxas" || failing.ptx.empty() ||
      file.harness->testbed().toolkit.nvrtc.empty())
    return outcome;
  const Outcome inside = observation_of(assemble_with_nvrtc(file.harness->compiler(), failing.ptx, {})).outcome;
  return inside.verdict == outcome.verdict ? inside : outcome;
}

std::string describe_cure(const FileCure& cure, const UserFile& file, const std::string& place) {
  std::string quote = on_one_line(std::string(cure.text().substr(0, kLongestQuote))) +
                      (cure.text().size() > kLongestQuote ? "..." : "");
  std::string origin;
  for (const PtxStatement& statement : file.kind == FileKind::kPtx ? parse_ptx(cure.source.text) : PtxListing()) {
    if (statement.begin == cure.edit.begin && !statement.origins.empty())
      origin = fmt::format(" (from {}:{})", on_one_line(statement.origins.back().file), statement.origins.back().line);
  }
  const char* change =
      cure.edit.erases ? "it compiles without `{}`" : "it is right once the value of `{}` is hidden from the compiler";
  return fmt::format("{}{}: {}.\n", place, origin, fmt::format(fmt::runtime(change), quote));
}

std::string describe_known(const Lookalike& match, const ToolkitHistory& history) {
  const Announcement& known = match.bug->first();
  std::string text = fmt::format("It matches the catalogued bug {} ({}): {}\n", known.id, match.reason, known.title);
  if (!known.workaround.empty()) text += fmt::format("  Workaround: {}\n", known.workaround);
  return text + fmt::format("  Seen in {}; {}{}.\n", fmt::join(history.affected, ", "),
                            history.fixed.empty() ? "no toolkit that was tried fixes it" : "fixed in ",
                            fmt::join(history.fixed, ", "));
}

}  // namespace

void name_bug(Replay& result, const std::optional<FileCure>& cure, const CompileResult& failing, const UserFile& file) {
  FileSymptoms symptoms = {file.harness->testbed().toolkit.name(),
                           with_crash_site(result.failure.outcome, failing, file),
                           {result.explanation.stage}};
  if (cure) {
    const bool is_main = std::filesystem::equivalent(cure->source.path, file.path);
    result.source_line = fmt::format("{}:{}", (is_main ? file.path : cure->source.path).string(), cure->line());
    result.details += describe_cure(*cure, file, result.source_line);
  }
  std::vector<Lookalike> matches;
  if (cure && result.failure.needs_running()) {
    FileSymptoms nearby = symptoms;
    add_evidence(nearby, *cure, file.kind);
    matches = lookalikes_of(nearby, catalogued_bugs());
  }
  symptoms.evidence.ptx = ptx_labels(parse_ptx(failing.ptx));
  if (matches.empty()) matches = lookalikes_of(symptoms, catalogued_bugs());
  if (matches.size() == 1 && !matches.front().is_doubtful) {
    const ToolkitHistory history = toolkit_history(standings_of(*matches.front().bug));
    result.known_bug = {matches.front().bug->first().id,
                        matches.front().bug->first().workaround,
                        {history.fixed.begin(), history.fixed.end()}};
    result.details += describe_known(matches.front(), history);
    return;
  }
  result.details += matches.empty() ? "It matches no catalogued bug.\n" : "It resembles, but may not be:\n";
  for (const Lookalike& match : std::span(matches).first(std::min(kMostLookalikes, matches.size())))
    result.details += fmt::format("  {}: {}\n", match.bug->first().id, match.bug->first().title);
}

}  // namespace warpdiff
