#include "reports/evidence_files.h"

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"
#include "reports/evidence_json.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

constexpr const char* kEvidenceFile = "evidence.json";
constexpr const char* kCuredKernelFile = "workaround.cu";

// visit(name, member) for both listings.
template <typename T, typename Visit>
void for_each_listing(T& evidence, Visit visit) {
  visit("failing", evidence.failing);
  visit("passing", evidence.passing);
}

// The first fenced block under each heading.
std::map<std::string_view, std::string> blocks_by_heading(std::string_view markdown) {
  std::map<std::string_view, std::string> blocks;
  std::string_view heading;
  while (!markdown.empty()) {
    const std::string_view line = take_line(markdown);
    if (line.starts_with("## ")) heading = line.substr(3);
    if (!line.starts_with("```")) continue;
    const std::string_view fence = line.substr(0, line.find_first_not_of('`'));
    std::string block;
    for (std::string_view inner; !markdown.empty() && (inner = take_line(markdown)) != fence;) {
      block.append(inner).append("\n");
    }
    blocks.emplace(heading, std::move(block));
  }
  return blocks;
}

// The headings are those of the first release, whatever report.md says today.
Evidence evidence_in_report(const std::string& report) {
  std::map<std::string_view, std::string> blocks = blocks_by_heading(report);
  return {.log = blocks["Expected and actual"],
          .failing = tidied({"", blocks["PTX of the failing build"], blocks["SASS of the failing build"]})};
}

std::string read_if_there(const fs::path& file) { return fs::exists(file) ? read_file(file) : ""; }

Evidence evidence_in_files(const fs::path& folder) {
  Evidence evidence;
  read_record(folder / kEvidenceFile, [&](const nlohmann::json& record) {
    record.at("nvrtc_flags").get_to(evidence.nvrtc_flags);
    record.at("differences").get_to(evidence.differences);
    record.at("log").get_to(evidence.log);
    for_each_listing(evidence, [&](const std::string& name, Listing& listing) {
      listing = {record.at(name + "_build"), read_if_there(folder / (name + ".ptx")),
                 read_if_there(folder / (name + ".sass"))};
    });
    evidence.nvrtc = record.value("nvrtc", "");
    evidence.passing.is_cured = record.value("passing_has_workaround", false);
  });
  return evidence;
}

}  // namespace

FileSet evidence_files(const Evidence& evidence) {
  nlohmann::json record = {{"nvrtc_flags", evidence.nvrtc_flags},
                           {"differences", evidence.differences},
                           {"log", evidence.log},
                           {"nvrtc", evidence.nvrtc},
                           {"passing_has_workaround", evidence.passing.is_cured}};
  FileSet files;
  for_each_listing(evidence, [&](const std::string& name, const Listing& listing) {
    record[name + "_build"] = listing.build;
    if (!listing.ptx.empty()) files[name + ".ptx"] = listing.ptx;
    if (!listing.sass.empty()) files[name + ".sass"] = listing.sass;
  });
  files[kEvidenceFile] = stored_text(record);
  if (!evidence.cured_kernel.empty()) files[kCuredKernelFile] = evidence.cured_kernel;
  return files;
}

Evidence read_evidence(const fs::path& folder) {
  Evidence evidence = fs::exists(folder / kEvidenceFile) ? evidence_in_files(folder)
                                                         : evidence_in_report(read_file(folder / "report.md"));
  evidence.kernel = read_file(folder / "kernel.cu");
  evidence.cured_kernel = read_if_there(folder / kCuredKernelFile);
  return evidence;
}

}  // namespace warpdiff
