#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "corpus/store/run_record.h"
#include "corpus/tally.h"
#include "corpus/triage/hit.h"
#include "generator/input_error.h"

// The stored form of each record. Keys may be added, but never renamed or removed.
namespace warpdiff {

inline constexpr int kFirstFormat = 1;
// Of the files that came with the record of cases, sightings and links.
inline constexpr int kRecordFormat = 2;
// Of the mark of a campaign whose corpus may be compressed. It is the newest.
inline constexpr int kCampaignFormat = 3;

// A file is not the JSON that was written.
struct DamagedRecord : InputError {
  using InputError::InputError;
};

using Warn = std::function<void(const std::string&)>;
inline void keep_quiet(const std::string& /*warning*/) {}

void to_json(nlohmann::json& json, const Verdict& verdict);
void from_json(const nlohmann::json& json, Verdict& verdict);
void to_json(nlohmann::json& json, const Setting& setting);
void from_json(const nlohmann::json& json, Setting& setting);
void to_json(nlohmann::json& json, const Failure& failure);
void from_json(const nlohmann::json& json, Failure& failure);
void to_json(nlohmann::json& json, const Neighbours& neighbours);
void from_json(const nlohmann::json& json, Neighbours& neighbours);
void to_json(nlohmann::json& json, const Hit& hit);
void from_json(const nlohmann::json& json, Hit& hit);
void to_json(nlohmann::json& json, const Tally& tally);
void from_json(const nlohmann::json& json, Tally& tally);
void to_json(nlohmann::json& json, const RunRecord& run);
void from_json(const nlohmann::json& json, RunRecord& run);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildVerdict, build, flags, verdict)

// As two keys of a record, so that "arch" stays a number.
nlohmann::json arch_keys(Arch arch);
Arch arch_in(const nlohmann::json& record);

template <typename Enum, size_t kCount>
Enum enum_named(const nlohmann::json& name, const std::array<std::string_view, kCount>& names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw InputError("unknown word " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

Program program_in(const nlohmann::json& text);
// InputError unless it is fit to be a file's name.
std::string id_in(const nlohmann::json& text);
nlohmann::json or_null(const std::string& text);

// One line of --json output.
std::string json_line(const nlohmann::json& record);

// The record with its format version, as a file's text.
std::string stored_text(nlohmann::json record, int format = kFirstFormat);

// Calls `read` on the file's record. InputError, naming the file, if it is damaged or of a newer format.
void read_record(const std::filesystem::path& file, const std::function<void(const nlohmann::json&)>& read);
// The same for a file whose text is at hand.
void read_record(const std::filesystem::path& file, const std::string& text,
                 const std::function<void(const nlohmann::json&)>& read);
// The same, but it only warns. A file that is not there, as when another run has taken it, gets no warning.
void read_unless_damaged(const std::filesystem::path& file, const Warn& warn,
                         const std::function<void(const nlohmann::json&)>& read);

}  // namespace warpdiff
