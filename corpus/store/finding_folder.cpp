#include "corpus/store/finding_folder.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/record_json.h"
#include "corpus/triage/subject.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr const char* kReducedFile = "reduced.wd";

std::string neighbour_file(size_t index) { return fmt::format("neighbour-{}.wd", index); }

}  // namespace

FileSet stored_files(const Dossier& dossier) {
  nlohmann::json record = static_cast<const Announcement&>(dossier);
  record.update({{"features", credited_features(dossier.reduced)}, {"position", dossier.neighbours.position}});
  FileSet files = {{kAnnouncementFile, stored_text(record)},
                   {"original.wd", print(dossier.original)},
                   {kReducedFile, print(dossier.reduced)}};
  for (size_t index = 0; index < dossier.neighbours.programs.size(); ++index) {
    files[neighbour_file(index)] = print(dossier.neighbours.programs[index]);
  }
  return files;
}

std::string bug_record_text(const Ledger& bug, const std::string& case_id) {
  nlohmann::json record = bug;
  record["case"] = case_id;
  return stored_text(record, kRecordFormat);
}

void write_finding_folder(const fs::path& folder, const FileSet& files) {
  if (!fs::exists(folder) && create_folder(folder, files)) return;
  for (const auto& [name, text] : files) {
    if (name != kAnnouncementFile) write_file_durably(folder / name, text);
  }
  write_file_durably(folder / kAnnouncementFile, files.at(kAnnouncementFile));
}

bool is_finding_folder(const fs::path& folder) { return fs::exists(folder / kAnnouncementFile); }

Announcement read_announcement(const fs::path& folder) {
  Announcement announcement;
  read_record(folder / kAnnouncementFile, [&](const nlohmann::json& record) { record.get_to(announcement); });
  announcement.folder = folder;
  return announcement;
}

Program read_reduced(const fs::path& folder) { return read_program(folder / kReducedFile); }

Program reduced_program_of(const Announcement& finding, const Case& shown) {
  try {
    if (!finding.folder.empty()) return read_reduced(finding.folder);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): `replay` and `mine`, which need it, name the damage.
  }
  return shown.witness.value_or(shown.program);
}

Neighbours read_neighbours(const fs::path& folder, size_t position) {
  Neighbours neighbours;
  while (fs::exists(folder / neighbour_file(neighbours.programs.size()))) {
    neighbours.programs.push_back(read_program(folder / neighbour_file(neighbours.programs.size())));
  }
  neighbours.position = std::min(position, neighbours.programs.size());
  return neighbours;
}

}  // namespace warpdiff
