#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "corpus/store/run_record.h"
#include "corpus/tally.h"
#include "corpus/triage/catalog.h"
#include "corpus/triage/hit.h"
#include "generator/input_error.h"

// The stored form of each record. Keys may be added, but never renamed or removed.
namespace warpdiff {

inline constexpr int kStoreVersion = 1;

void to_json(nlohmann::json& json, const Verdict& verdict);
void from_json(const nlohmann::json& json, Verdict& verdict);
void to_json(nlohmann::json& json, const Failure& failure);
void from_json(const nlohmann::json& json, Failure& failure);
void to_json(nlohmann::json& json, const KnownBug& bug);
void from_json(const nlohmann::json& json, KnownBug& bug);
void to_json(nlohmann::json& json, const Hit& hit);
void from_json(const nlohmann::json& json, Hit& hit);
// Whole, unlike finding.json, but without its setting.
void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);
void to_json(nlohmann::json& json, const Tally& tally);
void from_json(const nlohmann::json& json, Tally& tally);
void to_json(nlohmann::json& json, const RunRecord& run);
void from_json(const nlohmann::json& json, RunRecord& run);
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildVerdict, build, flags, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setting, toolkit, arch, gpu, driver)

// One line of --json output.
std::string json_line(const nlohmann::json& record);

// The record with its format version, as a file's text.
std::string stored_text(nlohmann::json record);

// Calls `read` on the file's record. InputError, naming the file, if it is damaged or of a newer format.
void read_record(const std::filesystem::path& file, const std::function<void(const nlohmann::json&)>& read);

}  // namespace warpdiff
