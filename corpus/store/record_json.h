#pragma once

#include "corpus/record/ledger.h"
#include "corpus/store/json_forms.h"

// The stored form of the record of bugs.
namespace warpdiff {

void to_json(nlohmann::json& json, const Mark& mark);
void to_json(nlohmann::json& json, const Cause& cause);
void from_json(const nlohmann::json& json, Cause& cause);
// As in finding.json.
void to_json(nlohmann::json& json, const Announcement& announcement);
void from_json(const nlohmann::json& json, Announcement& announcement);
void to_json(nlohmann::json& json, const Dossier& dossier);
void from_json(const nlohmann::json& json, Dossier& dossier);
// Its cases, sightings and links.
void to_json(nlohmann::json& json, const Ledger& ledger);
// Adds all of them or, if one is damaged, none.
void read_into(Ledger& ledger, const nlohmann::json& json);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rate, failures, tries, site_varies)

}  // namespace warpdiff
