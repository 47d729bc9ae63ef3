#include "corpus/store/finding_folder.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"
#include "generator/ir/usage.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr const char* kRecordFile = "finding.json";
constexpr const char* kReducedFile = "reduced.wd";

std::string neighbour_file(size_t index) { return fmt::format("neighbour-{}.wd", index); }

std::vector<std::string> feature_names(const Program& program) {
  const FeatureSet used = features_of(program);
  std::vector<std::string> names;
  for (const FeatureInfo& row : kFeatures) {
    if (used.has(row.feature)) names.emplace_back(row.name);
  }
  return names;
}

}  // namespace

FileSet stored_files(const Finding& finding, const std::string& shown_by) {
  const std::optional<Pattern>& pattern = finding.examples.front().cause.pattern;
  nlohmann::json record = finding.failure;
  record.update(finding.setting);
  record.update({{"id", finding.id},
                 {"title", finding.title},
                 {"stage", finding.explanation.stage},
                 {"builds", finding.explanation.builds},
                 {"workaround", pattern ? describe_workaround(*pattern) : ""},
                 {"ambiguous", finding.is_ambiguous()},
                 {"origin", finding.origin},
                 {"first_seen_seconds", finding.first_seen_seconds},
                 {"reduction_seconds", finding.reduction_seconds},
                 {"features", feature_names(finding.reduced)},
                 {"shown_by", shown_by},
                 {"position", finding.neighbours.position}});
  FileSet files = {{kRecordFile, stored_text(record)},
                   {"original.wd", print(finding.original)},
                   {kReducedFile, print(finding.reduced)}};
  for (size_t index = 0; index < finding.neighbours.programs.size(); ++index) {
    files[neighbour_file(index)] = print(finding.neighbours.programs[index]);
  }
  return files;
}

void write_finding_folder(const fs::path& folder, const FileSet& files) {
  if (!fs::exists(folder) && create_folder(folder, files)) return;
  for (const auto& [name, text] : files) {
    if (name != kRecordFile) write_file_durably(folder / name, text);
  }
  write_file_durably(folder / kRecordFile, files.at(kRecordFile));
}

bool is_finding_folder(const fs::path& folder) { return fs::exists(folder / kRecordFile); }

FindingRecord read_finding_record(const fs::path& folder) {
  FindingRecord finding;
  read_record(folder / kRecordFile, [&](const nlohmann::json& record) {
    record.get_to(finding.failure);
    record.get_to(finding.setting);
    record.at("id").get_to(finding.id);
    record.at("title").get_to(finding.title);
    record.at("stage").get_to(finding.stage);
    record.at("first_seen_seconds").get_to(finding.first_seen_seconds);
    record.at("features").get_to(finding.features);
    record.at("shown_by").get_to(finding.shown_by);
    record.at("position").get_to(finding.position);
    record.at("origin").get_to(finding.origin);
    record.at("workaround").get_to(finding.workaround);
    record.at("builds").get_to(finding.builds);
  });
  return finding;
}

Program read_reduced(const fs::path& folder) { return read_program(folder / kReducedFile); }

Neighbours read_neighbours(const fs::path& folder, size_t position) {
  Neighbours neighbours;
  while (fs::exists(folder / neighbour_file(neighbours.programs.size()))) {
    neighbours.programs.push_back(read_program(folder / neighbour_file(neighbours.programs.size())));
  }
  neighbours.position = std::min(position, neighbours.programs.size());
  return neighbours;
}

}  // namespace warpdiff
