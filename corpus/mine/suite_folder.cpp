#include "corpus/mine/suite_folder.h"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>

#include "corpus/store/files.h"
#include "corpus/store/json_forms.h"

namespace warpdiff {
namespace fs = std::filesystem;

void to_json(nlohmann::json& json, const MinedTest& test) {
  json = {{"name", test.name},   {"bug", test.bug},     {"features", test.features},
          {"lists", test.lists}, {"cases", test.cases}, {"aliases", test.aliases}};
}

void from_json(const nlohmann::json& json, MinedTest& test) {
  test = {json.at("name"),
          json.at("bug"),
          json.at("features").get<CompilerFeatures>(),
          json.at("lists").get<Names>(),
          json.value("cases", Names()),
          json.value("aliases", Names())};
}

namespace {

constexpr const char* kRecordFile = "suite.json";
constexpr const char* kTestsFolder = "tests";
constexpr const char* kCasesFolder = "cases";
constexpr const char* kListsFolder = "expected-failures";
constexpr const char* kListHeading = "# The tests that are known to fail with this toolkit, one a line.\n";

using Version = std::pair<unsigned, unsigned>;

// Of a file called like "13.0.txt".
std::optional<Version> version_of(const fs::path& list) {
  Version version;
  std::sscanf(list.filename().c_str(), "%4u.%4u", &version.first, &version.second);
  if (list.filename() != fmt::format("{}.{}.txt", version.first, version.second)) return std::nullopt;
  return version;
}

std::string test_on(const std::string& line) {
  std::string name;
  std::istringstream(line.substr(0, line.find('#'))) >> name;
  return name;
}

fs::path general_list(const std::string& toolkit) {
  fs::path list = fs::path(kListsFolder) / (toolkit + ".txt");
  if (!version_of(list) || list.parent_path() != kListsFolder) {
    throw InputError(fmt::format("\"{}\" is not a toolkit's version", toolkit));
  }
  return list;
}

fs::path list_for_arch(const std::string& toolkit, Arch arch) {
  return general_list(toolkit).replace_filename(fmt::format("{}-{}.txt", toolkit, arch.name()));
}

}  // namespace

std::vector<fs::path> case_files_of(const fs::path& test) {
  std::vector<fs::path> files = entries_of(fs::canonical(test).parent_path().parent_path() / kCasesFolder);
  std::erase_if(files,
                [&](const fs::path& file) { return file.extension() != ".cu" || file.stem().stem() != test.stem(); });
  return files;
}

bool SuiteFolder::is_suite(const fs::path& root) { return fs::is_regular_file(root / kRecordFile); }

SuiteFolder SuiteFolder::open(const fs::path& root) {
  if (!is_suite(root)) {
    throw InputError(fmt::format("{}: not empty, and not a suite (it has no {})", root.string(), kRecordFile));
  }
  SuiteFolder suite(root, 0);
  read_record(root / kRecordFile, [&](const nlohmann::json& record) {
    suite.arch_ = arch_in(record);
    record.at("tests").get_to(suite.mined_);
  });
  return suite;
}

SuiteFolder SuiteFolder::open_or_plan(const fs::path& root, Arch arch) {
  return !fs::exists(root) || fs::is_empty(root) ? SuiteFolder(root, arch) : open(root);
}

fs::path SuiteFolder::file_of(const std::string& test) const { return root_ / kTestsFolder / (test + ".cu"); }

std::vector<fs::path> SuiteFolder::test_files() const {
  std::vector<fs::path> files = entries_of(root_ / kTestsFolder);
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".cu"; });
  return files;
}

void SuiteFolder::furnish(const FileSet& files) const {
  if (!is_suite(root_)) save();
  for (const auto& [name, text] : files) {
    if (!fs::exists(root_ / name)) write_file(root_ / name, text);
  }
}

void SuiteFolder::add(MinedTest test, const std::string& source) {
  if (!fs::exists(file_of(test.name))) write_file(file_of(test.name), source);
  mined_.push_back(std::move(test));
}

void SuiteFolder::add_case(MinedTest& test, const std::string& id, const std::string& source) const {
  if (fs::exists(file_of(test.name))) write_file(root_ / kCasesFolder / fmt::format("{}.{}.cu", test.name, id), source);
  test.cases.insert(id);
}

void SuiteFolder::expect_failure(MinedTest& test, const std::string& toolkit, Arch arch) const {
  if (!fs::exists(file_of(test.name))) return;
  const fs::path list = own_list(toolkit, arch);
  if (test.lists.insert(list.filename()).second) change_list(list, {test.name}, {});
}

void SuiteFolder::save() const {
  nlohmann::json record = {{"warpdiff", "suite"}, {"tests", mined_}};
  record.update(arch_keys(arch_));
  write_file(root_ / kRecordFile, stored_text(record));
}

fs::path SuiteFolder::own_list(const std::string& toolkit, Arch arch) const {
  const fs::path special = list_for_arch(toolkit, arch);
  return arch != arch_ || fs::exists(root_ / special) ? special : general_list(toolkit);
}

fs::path SuiteFolder::nearest_list(const std::string& toolkit, Arch arch) const {
  if (fs::path special = list_for_arch(toolkit, arch); fs::exists(root_ / special)) return special;
  std::map<Version, fs::path> lists;
  for (const fs::path& file : entries_of(root_ / kListsFolder)) {
    if (const std::optional<Version> version = version_of(file)) lists[*version] = kListsFolder / file.filename();
  }
  if (lists.empty()) return {};
  const auto newer = lists.upper_bound(*version_of(general_list(toolkit)));
  return (newer == lists.begin() ? newer : std::prev(newer))->second;
}

Names SuiteFolder::read_list(const fs::path& list) const {
  Names names;
  std::istringstream lines(list.empty() ? "" : read_file(root_ / list));
  for (std::string line; std::getline(lines, line);) names.insert(test_on(line));
  names.erase("");
  return names;
}

void SuiteFolder::change_list(const fs::path& list, Names added, const Names& removed) const {
  std::istringstream lines(fs::exists(root_ / list) ? read_file(root_ / list) : kListHeading);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    added.erase(test_on(line));
    if (!removed.contains(test_on(line))) text += line + "\n";
  }
  for (const std::string& name : added) text += name + "\n";
  write_file(root_ / list, text);
}

}  // namespace warpdiff
