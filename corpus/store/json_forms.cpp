#include "corpus/store/json_forms.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "generator/text/text.h"

namespace warpdiff {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatternNode, labels, operands, twin, is_cut)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Moment, seconds, programs, hits, bugs, coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Positions, seed, pair_kernel, chain_kernel, mutant)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, first, count)

namespace {

template <typename Enum, size_t kCount>
Enum enum_named(const json& name, const std::array<std::string_view, kCount>& names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw InputError(fmt::format("unknown word {}", name.dump()));
  return static_cast<Enum>(found - names.begin());
}

Program program_in(const json& text) { return parse(text.get<std::string>(), "its program"); }

json neighbours_to_json(const Neighbours& neighbours) {
  json record = {{"position", neighbours.position}, {"neighbours", json::array()}};
  for (const Program& neighbour : neighbours.programs) record["neighbours"].push_back(print(neighbour));
  return record;
}

Neighbours neighbours_from_json(const json& record) {
  Neighbours neighbours;
  for (const json& text : record.at("neighbours")) neighbours.programs.push_back(program_in(text));
  neighbours.position = std::min(record.at("position").get<size_t>(), neighbours.programs.size());
  return neighbours;
}

json example_to_json(const Example& example) {
  json record = {{"program", print(example.program)}, {"construct", example.cause.construct},
                 {"shunned", example.cause.shunned},  {"instructions", example.fingerprint.instructions},
                 {"code", example.fingerprint.code},  {"culprit_instructions", example.culprit_instructions},
                 {"passing", example.passing},        {"grouped_because", example.grouped_because}};
  if (const auto& pattern = example.cause.pattern) {
    record["pattern"] = {{"tree", pattern->tree},
                         {"context", pattern->context},
                         {"remedy", kRemedyNames[static_cast<size_t>(pattern->remedy)]}};
  }
  return record;
}

Example example_from_json(const json& record) {
  Example example = {.program = program_in(record.at("program")),
                     .cause = {.construct = record.at("construct"), .shunned = record.at("shunned").get<Labels>()},
                     .fingerprint = {record.at("instructions").get<Labels>(), record.at("code")},
                     .culprit_instructions = record.at("culprit_instructions").get<Labels>(),
                     .passing = record.at("passing").get<Labels>(),
                     .grouped_because = record.at("grouped_because")};
  if (const auto pattern = record.find("pattern"); pattern != record.end()) {
    example.cause.pattern = {.tree = pattern->at("tree").get<PatternNode>(),
                             .context = pattern->at("context").get<Labels>(),
                             .remedy = enum_named<Remedy>(pattern->at("remedy"), kRemedyNames)};
    if (!is_well_formed(*example.cause.pattern)) throw InputError("its pattern does not fit its remedy");
  }
  return example;
}

// visit(key, member) for each stored member.
template <typename T, typename Visit>
void for_each_member(T& tally, Visit visit) {
  visit("seconds", tally.seconds);
  visit("executed", tally.executed);
  visit("programs", tally.programs);
  visit("statements", tally.statements);
  visit("live_statements", tally.live_statements);
  visit("hits", tally.hits);
  visit("core_milliseconds", tally.core_milliseconds);
  visit("verdicts", tally.verdicts);
  visit("examinations", tally.examinations);
  visit("hits_by_bug", tally.hits_by_bug);
  visit("generated", tally.generated);
  visit("interpreted", tally.interpreted);
  visit("ptx_opcodes", tally.ptx_opcodes);
  visit("sass_opcodes", tally.sass_opcodes);
  visit("reduction_seconds", tally.reduction_seconds);
  visit("next", tally.next);
  visit("pair_kernels_a_pass", tally.pair_kernels_a_pass);
  visit("timeline", tally.timeline);
}

// Likewise for those that older files lack.
template <typename T, typename Visit>
void for_each_later_member(T& tally, Visit visit) {
  visit("coverage", tally.coverage);
  visit("bugs", tally.bugs);
  visit("mutations", tally.mutations);
  visit("split", tally.split);
  visit("health", tally.health);
  visit("phase_microseconds", tally.phase_microseconds);
}

template <typename T, typename Visit>
void for_each_run_member(T& run, Visit visit) {
  visit("name", run.name);
  visit("host", run.host);
  visit("pid", run.pid);
  visit("setting", run.setting);
  visit("jobs", run.jobs);
  visit("started", run.started);
  visit("last_heard", run.last_heard);
  visit("ended", run.has_ended);
  visit("peak_memory", run.peak_memory);
  visit("presence", run.presence);
  visit("tested", run.tested);
  visit("tally", run.tally);
}

}  // namespace

void to_json(json& json, const Verdict& verdict) { json = name_of(verdict); }
void from_json(const json& json, Verdict& verdict) { verdict = enum_named<Verdict>(json, kVerdictNames); }

void to_json(json& json, const Failure& failure) {
  json = {{"verdict", failure.outcome.verdict}, {"signature", failure.outcome.signature}, {"build", failure.build}};
}

void from_json(const json& json, Failure& failure) {
  json.at("verdict").get_to(failure.outcome.verdict);
  json.at("signature").get_to(failure.outcome.signature);
  json.at("build").get_to(failure.build);
}

void to_json(json& json, const KnownBug& bug) {
  json = bug.failure;
  json.update({{"id", bug.id}, {"stage", bug.stage}});
  for (const Example& example : bug.examples) json["examples"].push_back(example_to_json(example));
}

void from_json(const json& json, KnownBug& bug) {
  json.get_to(bug.failure);
  json.at("id").get_to(bug.id);
  json.at("stage").get_to(bug.stage);
  for (const auto& example : json.at("examples")) bug.examples.push_back(example_from_json(example));
}

void to_json(json& json, const Hit& hit) {
  json = hit.failure;
  json.update(neighbours_to_json(hit.neighbours));
  json.update({{"program", print(hit.specimen.program)}, {"origin", hit.origin}, {"seconds", hit.seconds}});
  if (hit.whole) json["whole"] = print(*hit.whole);
}

void from_json(const json& json, Hit& hit) {
  std::optional<Specimen> specimen = specimen_of(program_in(json.at("program")));
  if (!specimen) throw InputError("its program has no one right answer");
  hit = {std::move(*specimen), json.get<Failure>(), json.at("origin"), json.at("seconds"), neighbours_from_json(json)};
  if (json.contains("whole")) hit.whole = program_in(json.at("whole"));
}

void to_json(json& json, const Finding& finding) {
  json = KnownBug{finding.id, finding.failure, finding.explanation.stage, finding.examples};
  json.update(neighbours_to_json(finding.neighbours));
  json.update({{"title", finding.title},
               {"builds", finding.explanation.builds},
               {"origin", finding.origin},
               {"first_seen_seconds", finding.first_seen_seconds},
               {"reduction_seconds", finding.reduction_seconds},
               {"original", print(finding.original)},
               {"reduced", print(finding.reduced)}});
}

void from_json(const json& json, Finding& finding) {
  auto bug = json.get<KnownBug>();
  if (bug.examples.empty()) throw InputError("it has no example");
  finding = {.id = bug.id,
             .title = json.at("title"),
             .failure = bug.failure,
             .explanation = {bug.stage, json.at("builds").get<std::vector<BuildVerdict>>()},
             .origin = json.at("origin"),
             .first_seen_seconds = json.at("first_seen_seconds"),
             .reduction_seconds = json.at("reduction_seconds"),
             .original = program_in(json.at("original")),
             .reduced = program_in(json.at("reduced")),
             .neighbours = neighbours_from_json(json),
             .examples = std::move(bug.examples)};
}

void to_json(json& json, const Tally& tally) {
  const auto write = [&](const char* key, const auto& member) { json[key] = member; };
  for_each_member(tally, write);
  for_each_later_member(tally, write);
}

void from_json(const json& json, Tally& tally) {
  for_each_member(tally, [&](const char* key, auto& member) { json.at(key).get_to(member); });
  for_each_later_member(tally, [&](const char* key, auto& member) { member = json.value(key, member); });
}

void to_json(json& json, const RunRecord& run) {
  for_each_run_member(run, [&](const char* key, const auto& member) { json[key] = member; });
}

void from_json(const json& json, RunRecord& run) {
  for_each_run_member(run, [&](const char* key, auto& member) { json.at(key).get_to(member); });
}

std::string json_line(const json& record) { return record.dump(-1, ' ', false, json::error_handler_t::replace) + "\n"; }

std::string stored_text(json record) {
  record["format"] = kStoreVersion;
  return record.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

void read_record(const std::filesystem::path& file, const std::function<void(const json&)>& read) {
  const std::string text = read_file(file);
  try {
    const json record = json::parse(text);
    if (const int format = record.at("format"); format > kStoreVersion) {
      throw InputError(
          fmt::format("format {} is from a newer warpdiff; this one reads up to {}", format, kStoreVersion));
    }
    read(record);
  } catch (const json::exception& error) {
    throw InputError(fmt::format("{}: damaged: {}", file.string(), error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace warpdiff
