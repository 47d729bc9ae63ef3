#include "corpus/store/json_forms.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "generator/text/text.h"

namespace warpdiff {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Moment, seconds, programs, hits, bugs, coverage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Positions, seed, pair_kernel, chain_kernel, mutant, context_kernel,
                                                tangle_kernel, memory_kernel, large_kernel, cpp_kernel, library_kernel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, first, count)

namespace {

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
  visit("hunt_programs", tally.hunt_programs);
  visit("hunt_milliseconds", tally.hunt_milliseconds);
  visit("hunt_bugs", tally.hunt_bugs);
  visit("hunt_split", tally.hunt_split);
  visit("ptx_instructions", tally.ptx_instructions);
  visit("hunt_ptx_instructions", tally.hunt_ptx_instructions);
  visit("lately_found", tally.lately_found);
  visit("lately_expected", tally.lately_expected);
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

json arch_keys(Arch arch) {
  json keys = {{"arch", arch.number}};
  if (arch.suffix != 0) keys["arch_suffix"] = arch.suffix_text();
  return keys;
}

Arch arch_in(const json& record) { return {record.at("arch"), record.value("arch_suffix", "")[0]}; }

void to_json(json& json, const Setting& setting) {
  json = arch_keys(setting.arch);
  json.update(
      {{"toolkit", setting.toolkit}, {"gpu", setting.gpu}, {"driver", setting.driver}, {"release", setting.release}});
}

void from_json(const json& json, Setting& setting) {
  setting = {json.at("toolkit"), arch_in(json), json.at("gpu"), json.at("driver"), json.value("release", "")};
}

void to_json(json& json, const Failure& failure) {
  json = {{"verdict", failure.outcome.verdict}, {"signature", failure.outcome.signature}, {"build", failure.build}};
}

void from_json(const json& json, Failure& failure) {
  json.at("verdict").get_to(failure.outcome.verdict);
  json.at("signature").get_to(failure.outcome.signature);
  json.at("build").get_to(failure.build);
}

void to_json(json& json, const Neighbours& neighbours) {
  json = {{"position", neighbours.position}, {"neighbours", json::array()}};
  for (const Program& neighbour : neighbours.programs) json["neighbours"].push_back(print(neighbour));
}

void from_json(const json& json, Neighbours& neighbours) {
  for (const auto& text : json.at("neighbours")) neighbours.programs.push_back(program_in(text));
  neighbours.position = std::min(json.at("position").get<size_t>(), neighbours.programs.size());
}

void to_json(json& json, const Hit& hit) {
  json = hit.failure;
  json.update(hit.neighbours);
  json.update({{"program", print(hit.specimen.program)}, {"origin", hit.origin}, {"seconds", hit.seconds}});
  if (hit.whole) json["whole"] = print(*hit.whole);
}

void from_json(const json& json, Hit& hit) {
  std::optional<Specimen> specimen = specimen_of(program_in(json.at("program")));
  if (!specimen) throw InputError("the reference interpreter gives no one right answer for its program");
  hit = {std::move(*specimen), json.get<Failure>(), json.at("origin"), json.at("seconds"), json.get<Neighbours>()};
  if (json.contains("whole")) hit.whole = program_in(json.at("whole"));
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
  run.is_first_format = json.at("format") == kFirstFormat;
}

Program program_in(const json& text) { return parse(text.get<std::string>(), "its program"); }

std::string id_in(const json& text) {
  const std::string id = text;
  if (id.empty() || id.starts_with('.') || id.find('/') != std::string::npos) {
    throw InputError(fmt::format("{} is not an id", text.dump()));
  }
  return id;
}

json or_null(const std::string& text) { return text.empty() ? json() : json(text); }

std::string json_line(const json& record) { return record.dump(-1, ' ', false, json::error_handler_t::replace) + "\n"; }

std::string stored_text(json record, int format) {
  record["format"] = format;
  return record.dump(1, ' ', false, json::error_handler_t::replace) + "\n";
}

void read_record(const std::filesystem::path& file, const std::function<void(const json&)>& read) {
  read_record(file, read_file(file), read);
}

void read_record(const std::filesystem::path& file, const std::string& text,
                 const std::function<void(const json&)>& read) {
  const auto damaged = [&](std::string_view how) {
    return DamagedRecord(fmt::format("{}: damaged: {}", file.string(), how));
  };
  if (text.empty()) throw damaged("it is empty");
  try {
    const json record = json::parse(text);
    if (const int format = record.at("format"); format > kCampaignFormat) {
      throw InputError(
          fmt::format("format {} is from a newer warpdiff; this one reads up to {}", format, kCampaignFormat));
    }
    read(record);
  } catch (const json::parse_error& error) {
    throw damaged(error.byte > text.size() ? "it is cut short" : fmt::format("it is not JSON at byte {}", error.byte));
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw damaged(message.substr(message.find("] ") + 2));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void read_unless_damaged(const std::filesystem::path& file, const Warn& warn,
                         const std::function<void(const json&)>& read) {
  try {
    read_record(file, read);
  } catch (const InputError& error) {
    if (exists(file)) warn(fmt::format("skipped {}", error.what()));
  }
}

}  // namespace warpdiff
