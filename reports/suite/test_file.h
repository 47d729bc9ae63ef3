#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/record/announcement.h"
#include "generator/ir/target.h"
#include "generator/launch/launch.h"

// One test of a regression suite, as a .cu file that people read and edit.
namespace warpdiff {

// The "// Key: value" lines at the top, which tell CTest and replay how to build it.
struct TestSettings {
  Verdict verdict = Verdict::kAgree;  // What it gave when it was mined.
  bool through_nvrtc = false;
  std::vector<std::string> flags = {};
  Target needs = {};
  int tries = 1;           // It passes only if all of so many do.
  std::string build = {};  // Only if it takes more than the flags to make it.
  bool operator==(const TestSettings&) const = default;
};

// The program must be defined. The comment's first line is the test's title. Any PTX takes the place of its source.
std::string write_test(const std::vector<std::string>& comment, const TestSettings& settings, const Program& program,
                       const Neighbours& neighbours = {}, std::string_view ptx = {});

struct ExpectedOutput {
  std::string name;
  Scalar type = Scalar::kU32;
  Bytes contents;
};

struct TestFile {
  std::string title;
  TestSettings settings;
  Launch launch = {};  // Not read, like the outputs, for a test that only compiles.
  std::vector<ExpectedOutput> expected = {};
};

// InputError, starting with "file:line: ", if main holds more than calls with literal arguments, as write_test makes.
TestFile read_test(std::string_view text, const std::string& file);

}  // namespace warpdiff
