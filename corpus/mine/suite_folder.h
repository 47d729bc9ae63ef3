#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "corpus/compiler_feature.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/json_forms.h"

namespace warpdiff {

using Names = std::set<std::string>;

// What mining remembers of a test, even once the user has deleted it, so as not to add it again.
struct MinedTest {
  std::string name;
  std::string bug = {};            // A finding's id; empty for a passing test.
  CompilerFeatures features = {};  // Those that it was the first to have.
  Names lists = {};                // The expected-failure lists that it was put on.
  Names cases = {};                // Of its bug: the ids of those that it has been given.
  Names aliases = {};
};

// Lines for a list, by test: why it is unsure that the test fails, or empty if that was seen.
using ListEntries = std::map<std::string, std::string>;

// The further programs of the test in that file.
std::vector<std::filesystem::path> case_files_of(const std::filesystem::path& test);

// A regression suite's files. Mining only adds to them: whatever is there may have been edited.
class SuiteFolder {
 public:
  // InputError unless the folder holds a suite that this version can read.
  static SuiteFolder open(const std::filesystem::path& root);
  // Also takes a folder that is empty or missing. Writes nothing yet.
  static SuiteFolder open_or_plan(const std::filesystem::path& root, Arch arch);
  static bool is_suite(const std::filesystem::path& root);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] Arch arch() const { return arch_; }
  [[nodiscard]] const std::vector<MinedTest>& mined() const { return mined_; }
  [[nodiscard]] std::vector<MinedTest>& mined() { return mined_; }
  [[nodiscard]] std::filesystem::path file_of(const std::string& test) const;
  [[nodiscard]] std::vector<std::filesystem::path> test_files() const;  // Users' own too.
  // Those of the test and its cases that have been added since the suite was opened.
  [[nodiscard]] std::vector<std::filesystem::path> new_files_of(const std::string& test) const;
  [[nodiscard]] bool has_new_files() const { return !new_files_.empty(); }

  // Marks the folder as a suite, and writes those of the files that are missing.
  void furnish(const FileSet& files) const;
  void add(MinedTest test, const std::string& source);
  // A further program that must pass for the test to, unless the test has been deleted.
  void add_case(MinedTest& test, const std::string& id, const std::string& source);
  // A case on all its inputs. It is large, so it is tried last, and kept only if it is needed.
  void add_spare(const MinedTest& test, const std::string& id, const std::string& source);
  static bool is_spare(const std::filesystem::path& file);
  // Of those added since the suite was opened.
  void drop_spares_except_of(const Names& tests) const;
  void save() const;

  // The list of a toolkit such as "13.0", relative to the root.
  [[nodiscard]] std::filesystem::path own_list(const std::string& toolkit, Arch arch) const;
  // That list if it exists, else the one of the newest older toolkit, else the oldest. Empty if there is none.
  [[nodiscard]] std::filesystem::path nearest_list(const std::string& toolkit, Arch arch) const;
  // The toolkits and architectures that have a list of their own.
  [[nodiscard]] std::vector<Setting> listed_settings() const;
  // Gives each a list of its own, as a copy of the one that has served it so far.
  void start_lists(std::span<const Setting> settings) const;
  // Names each line that matches no test through `warn`.
  [[nodiscard]] Names read_list(const std::filesystem::path& list, const Warn& warn) const;
  // Keeps the list's comments and order, but an entry that was unsure is replaced.
  void change_list(const std::filesystem::path& list, ListEntries added, const Names& removed) const;

 private:
  SuiteFolder(std::filesystem::path root, Arch arch) : root_(std::move(root)), arch_(arch) {}
  void write_case(const std::string& test, const std::string& id, const std::string& source);

  std::filesystem::path root_;
  Arch arch_;  // What it was first mined for.
  std::vector<MinedTest> mined_;
  std::map<std::string, std::vector<std::filesystem::path>> new_files_;  // By test.
};

}  // namespace warpdiff
