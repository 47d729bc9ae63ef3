#include "corpus/store/record_json.h"

#include "generator/input_error.h"
#include "generator/text/text.h"

namespace warpdiff {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatternNode, labels, operands, twin, is_cut)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeChange, removed, added)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Twin, ptx, sass)

void to_json(json& json, const Remedy& remedy) { json = kRemedyNames[static_cast<size_t>(remedy)]; }
void from_json(const json& json, Remedy& remedy) { remedy = enum_named<Remedy>(json, kRemedyNames); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pattern, tree, context, remedy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cure, remedy, consumer, producer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DedupEvidence, stage, code, ptx, cures, twins, culprit, culprit_cures, constructs)

namespace {

json case_to_json(const Case& one) {
  json record = one.failure;
  record.update(one.cause);
  record.update(one.neighbours);
  record.update({{"id", one.id}, {"program", print(one.program)}, {"rate", one.rate}});
  if (one.witness) record["witness"] = print(*one.witness);
  return record;
}

CaseRef case_from_json(const json& record) {
  Case one = {program_in(record.at("program")), record.get<Failure>(), record.get<Cause>(),
              record.at("rate").get<Rate>(), record.get<Neighbours>()};
  if (record.contains("witness")) one.witness = program_in(record.at("witness"));
  one.id = id_in(record.at("id"));
  return seal(std::move(one));
}

json sighting_to_json(const Sighting& sighting) {
  json record = sighting.setting;
  record.update({{"case", sighting.case_id},
                 {"verdict", sighting.outcome.verdict},
                 {"signature", sighting.outcome.signature},
                 {"time", sighting.time}});
  if (sighting.evidence) record["evidence"] = *sighting.evidence;
  return record;
}

Sighting sighting_from_json(const json& record) {
  Sighting sighting = {
      record.at("case"), record.get<Setting>(), {record.at("verdict"), record.at("signature")}, record.at("time")};
  if (!record.contains("evidence")) return sighting;
  sighting.evidence = std::make_shared<DedupEvidence>(record.at("evidence").get<DedupEvidence>());
  for (const std::vector<Cure>* cures : {&sighting.evidence->cures, &sighting.evidence->culprit_cures}) {
    if (std::ranges::any_of(*cures, [](const Cure& cure) { return cure.consumer.empty(); }))
      throw InputError("a cure has no place");
  }
  return sighting;
}

json link_to_json(const Link& link) {
  return {{"one", link.one}, {"other", link.other},  {"ground", kGroundNames[static_cast<size_t>(link.ground)]},
          {"why", link.why}, {"same", link.is_same}, {"time", link.time}};
}

Link link_from_json(const json& record) {
  return {record.at("one"), record.at("other"), enum_named<Link::Ground>(record.at("ground"), kGroundNames),
          record.at("why"), record.at("same"),  record.at("time")};
}

Mark mark_from_json(const json& record) {
  return {record.at("case"), enum_named<Mark::Kind>(record.at("mark"), kMarkNames), record.at("note"),
          record.at("time")};
}

}  // namespace

void to_json(json& json, const Mark& mark) {
  json = {{"case", mark.case_id}, {"mark", name_of(mark.kind)}, {"note", mark.note}, {"time", mark.time}};
}

void to_json(json& json, const Cause& cause) {
  json = {{"shunned", cause.excluded}};
  if (cause.pattern) json["pattern"] = *cause.pattern;
}

void from_json(const json& json, Cause& cause) {
  json.at("shunned").get_to(cause.excluded);
  if (!json.contains("pattern")) return;
  cause.pattern = json.at("pattern").get<Pattern>();
  if (!is_well_formed(*cause.pattern)) throw InputError("its pattern does not fit its remedy");
}

void to_json(json& json, const Announcement& announcement) {
  json = announcement.failure;
  json.update(announcement.setting);
  json.update({{"id", announcement.id},
               {"title", announcement.title},
               {"stage", announcement.explanation.stage},
               {"builds", announcement.explanation.builds},
               {"workaround", announcement.workaround},
               {"origin", announcement.origin},
               {"first_seen_seconds", announcement.first_seen_seconds},
               {"reduction_seconds", announcement.reduction_seconds},
               {"features", announcement.features},
               {"shown_by", announcement.shown_by},
               {"position", announcement.position},
               {"case", announcement.case_id},
               {"rate", announcement.rate},
               {"ambiguous", announcement.is_ambiguous},
               {"hunted_in", announcement.hunted_in},
               {"wording", announcement.has_old_wording ? 1 : 2},
               {"known_as", or_null(announcement.known_as)}});
}

void from_json(const json& json, Announcement& announcement) {
  announcement = {.id = id_in(json.at("id")),
                  .title = json.at("title"),
                  .failure = json.get<Failure>(),
                  .explanation = {json.at("stage"), json.at("builds").get<std::vector<BuildVerdict>>()},
                  .setting = json.get<Setting>(),
                  .origin = json.at("origin"),
                  .first_seen_seconds = json.at("first_seen_seconds"),
                  .reduction_seconds = json.value("reduction_seconds", 0.0),
                  .case_id = json.value("case", ""),
                  .rate = json.value("rate", Rate()),
                  .workaround = json.at("workaround"),
                  .shown_by = json.at("shown_by"),
                  .features = json.at("features").get<std::vector<std::string>>(),
                  .position = json.at("position"),
                  .is_ambiguous = json.value("ambiguous", false),
                  .hunted_in = json.value("hunted_in", json.at("build").get<std::string>()),
                  .has_old_wording = json.value("wording", 1) == 1};
  if (const auto known = json.find("known_as"); known != json.end() && !known->is_null())
    announcement.known_as = *known;
}

void to_json(json& json, const Dossier& dossier) {
  json = static_cast<const Announcement&>(dossier);
  json.update(dossier.neighbours);
  json.update({{"original", print(dossier.original)}, {"reduced", print(dossier.reduced)}});
  if (dossier.cured) json["cured"] = print(*dossier.cured);
}

void from_json(const json& json, Dossier& dossier) {
  dossier = {json.get<Announcement>(), program_in(json.at("original")), program_in(json.at("reduced")),
             json.get<Neighbours>()};
  if (json.contains("cured")) dossier.cured = program_in(json.at("cured"));
}

void to_json(json& json, const Ledger& ledger) {
  json = {{"cases", json::array()}, {"sightings", json::array()}, {"links", json::array()}};
  for (const auto& [id, one] : ledger.cases()) json["cases"].push_back(case_to_json(*one));
  for (const auto& [case_id, sightings] : ledger.sightings()) {
    for (const Sighting& sighting : sightings) json["sightings"].push_back(sighting_to_json(sighting));
  }
  for (const auto& [pair, link] : ledger.links()) json["links"].push_back(link_to_json(link));
  if (!ledger.marks().empty()) json["marks"] = ledger.marks();
}

void read_into(Ledger& ledger, const json& json) {
  Ledger read;
  for (const auto& record : json.at("cases")) {
    if (!ledger.cases().contains(record.at("id"))) read.add(case_from_json(record));
  }
  for (const auto& record : json.at("sightings")) read.add(sighting_from_json(record));
  for (const auto& record : json.at("links")) read.add(link_from_json(record));
  for (const auto& record : json.value("marks", json::array())) read.add(mark_from_json(record));
  ledger.add(read);
}

}  // namespace warpdiff
