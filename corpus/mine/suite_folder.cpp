#include "corpus/mine/suite_folder.h"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>

#include "corpus/store/files.h"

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
constexpr const char* kSpareEnding = "-whole";
constexpr const char* kListsFolder = "expected-failures";
constexpr const char* kListHeading = "# The tests that are known to fail with this toolkit, one a line.\n";
constexpr const char* kUnsureMark = "# unsure: ";  // The suite's CMakeLists.txt looks for it too.

using Version = std::pair<unsigned, unsigned>;

// Of a file called like "13.0.txt".
std::optional<Version> version_of(const fs::path& list) {
  Version version;
  std::sscanf(list.filename().c_str(), "%4u.%4u", &version.first, &version.second);
  if (list.filename() != fmt::format("{}.{}.txt", version.first, version.second)) return std::nullopt;
  return version;
}

std::vector<std::string> lines_of_list(const fs::path& file) {
  const std::string text = read_file(file);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(file.string() + " is UTF-16; save it as UTF-8");
  }
  std::istringstream stream(plain_text(text));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string test_on(const std::string& line) {
  std::string name;
  std::istringstream(line.substr(0, line.find('#'))) >> name;
  return name.ends_with(".cu") ? name.substr(0, name.rfind('.')) : name;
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
  std::vector<fs::path> files = entries_of(fs::weakly_canonical(test).parent_path().parent_path() / kCasesFolder);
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

std::vector<fs::path> SuiteFolder::new_files_of(const std::string& test) const {
  return new_files_.contains(test) ? new_files_.at(test) : std::vector<fs::path>();
}

void SuiteFolder::furnish(const FileSet& files) const {
  if (!is_suite(root_)) save();
  for (const auto& [name, text] : files) {
    if (!fs::exists(root_ / name)) write_file(root_ / name, text);
  }
}

void SuiteFolder::add(MinedTest test, const std::string& source) {
  if (!fs::exists(file_of(test.name))) write_file(file_of(test.name), source);
  new_files_[test.name] = {file_of(test.name)};
  mined_.push_back(std::move(test));
}

void SuiteFolder::add_case(MinedTest& test, const std::string& id, const std::string& source) {
  test.cases.insert(id);
  write_case(test.name, id, source);
}

void SuiteFolder::add_spare(const MinedTest& test, const std::string& id, const std::string& source) {
  write_case(test.name, id + kSpareEnding, source);
}

void SuiteFolder::write_case(const std::string& test, const std::string& id, const std::string& source) {
  if (!fs::exists(file_of(test))) return;
  write_file(new_files_[test].emplace_back(root_ / kCasesFolder / fmt::format("{}.{}.cu", test, id)), source);
}

bool SuiteFolder::is_spare(const fs::path& file) { return file.stem().extension().string().ends_with(kSpareEnding); }

void SuiteFolder::drop_spares_except_of(const Names& tests) const {
  for (const auto& [test, files] : new_files_) {
    for (const fs::path& file : files) {
      if (is_spare(file) && !tests.contains(test)) fs::remove(file);
    }
  }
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

std::vector<Setting> SuiteFolder::listed_settings() const {
  std::vector<Setting> settings;
  for (const fs::path& file : entries_of(root_ / kListsFolder)) {
    Version version;
    Arch arch = arch_;
    const std::string name = file.stem();
    if (name.find('-') != std::string::npos) arch = {};
    std::sscanf(name.c_str(), "%4u.%4u-sm_%4d%c", &version.first, &version.second, &arch.number, &arch.suffix);
    const std::string toolkit = fmt::format("{}.{}", version.first, version.second);
    if (own_list(toolkit, arch).filename() == file.filename()) settings.push_back({toolkit, arch});
  }
  return settings;
}

void SuiteFolder::start_lists(std::span<const Setting> settings) const {
  // None is written before all are read, as a new one may be the nearest to the next.
  FileSet lists;
  for (const Setting& setting : settings) {
    const fs::path own = own_list(setting.toolkit, setting.arch);
    const fs::path nearest = nearest_list(setting.toolkit, setting.arch);
    if (nearest != own) lists[own] = nearest.empty() ? kListHeading : read_file(root_ / nearest);
  }
  for (const auto& [list, text] : lists) write_file(root_ / list, text);
}

Names SuiteFolder::read_list(const fs::path& list, const Warn& warn) const {
  if (list.empty()) return {};
  Names names;
  size_t number = 0;
  for (const std::string& line : lines_of_list(root_ / list)) {
    ++number;
    const std::string name = test_on(line);
    if (name.empty()) continue;
    if (std::error_code ignored; fs::exists(file_of(name), ignored)) {
      names.insert(name);
    } else {
      warn(fmt::format("{}:{}: no test is called {}", (root_ / list).string(), number, name));
    }
  }
  return names;
}

void SuiteFolder::change_list(const fs::path& list, ListEntries added, const Names& removed) const {
  if (added.empty() && removed.empty()) return;
  std::string text;
  for (const std::string& line : lines_of_list(root_ / list)) {
    const std::string name = test_on(line);
    if (removed.contains(name) || (added.contains(name) && line.find(kUnsureMark) != std::string::npos)) continue;
    added.erase(name);
    text += line + "\n";
  }
  for (const auto& [name, doubt] : added) {
    text += doubt.empty() ? name + "\n" : fmt::format("{}  {}{}\n", name, kUnsureMark, doubt);
  }
  write_file(root_ / list, text);
}

}  // namespace warpdiff
