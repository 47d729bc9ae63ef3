#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/mine/suite_folder.h"
#include "reports/summary.h"

// What a suite says to people: its CMake project, and the names and comments of its tests.
namespace warpdiff {

// Everything but the tests, the lists and suite.json.
FileSet project_files();

// Such as "mismatch-02bd5c16-max-neg-on-i32".
std::string bug_test_name(const Announcement& finding);
std::vector<std::string> bug_test_comment(const BugSummary& finding, const Program& reduced);

// `features` are those that the test is there for.
std::string passing_test_name(const Program& program, const Names& features);
std::vector<std::string> passing_test_comment(const Names& features);

}  // namespace warpdiff
