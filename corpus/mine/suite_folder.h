#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "corpus/compiler_feature.h"
#include "corpus/store/finding_folder.h"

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

  // Marks the folder as a suite, and writes those of the files that are missing.
  void furnish(const FileSet& files) const;
  void add(MinedTest test, const std::string& source);
  // A further program that must pass for the test to, unless the test has been deleted.
  void add_case(MinedTest& test, const std::string& id, const std::string& source) const;
  // Puts a bug's test on the list of that toolkit and architecture, unless it has been there before.
  void expect_failure(MinedTest& test, const std::string& toolkit, Arch arch) const;
  void save() const;

  // The list of a toolkit such as "13.0", relative to the root.
  [[nodiscard]] std::filesystem::path own_list(const std::string& toolkit, Arch arch) const;
  // That list if it exists, else the one of the newest older toolkit, else the oldest. Empty if there is none.
  [[nodiscard]] std::filesystem::path nearest_list(const std::string& toolkit, Arch arch) const;
  [[nodiscard]] Names read_list(const std::filesystem::path& list) const;
  // Keeps the list's comments and order.
  void change_list(const std::filesystem::path& list, Names added, const Names& removed) const;

 private:
  SuiteFolder(std::filesystem::path root, Arch arch) : root_(std::move(root)), arch_(arch) {}

  std::filesystem::path root_;
  Arch arch_;  // What it was first mined for.
  std::vector<MinedTest> mined_;
};

}  // namespace warpdiff
