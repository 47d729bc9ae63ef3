#include "corpus/reduce/passes.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "corpus/reduce/candidate.h"
#include "corpus/reduce/rename.h"
#include "generator/ir/validate.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// A pass's file holds examples between lines of "====". Each is a program and then, after lines of "----", some of
// the candidates that the pass must make of it.
constexpr std::string_view kExamples = "corpus/reduce/testdata/";

std::vector<std::string> split(const std::string& text, const std::string& separator) {
  std::vector<std::string> pieces;
  size_t start = 0;
  for (size_t end = 0; (end = text.find(separator, start)) != std::string::npos; start = end + separator.size()) {
    pieces.push_back(text.substr(start, end - start));
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

Program example_program(const std::string& text) {
  const std::string launch = text.starts_with("launch") ? "" : "launch threads(32)\n";
  return parse("warpdiff 2\n" + launch + text, "example");
}

std::vector<std::string> valid_candidates(const Program& program, const Pass& pass) {
  std::vector<std::string> texts;
  for (const Candidate& candidate : candidates_of(program, anatomy_of(program), pass, Cleanup::kDeadCode)) {
    const Program smaller = build(program, candidate);
    if (!validate(smaller)) texts.push_back(print(with_canonical_names(smaller)));
  }
  return texts;
}

class EachPass : public testing::TestWithParam<size_t> {};

TEST_P(EachPass, MakesItsExamples) {
  const Pass& pass = all_passes()[GetParam()];
  std::ifstream file(std::filesystem::path(kExamples) / (std::string(pass.name) + ".txt"));
  ASSERT_TRUE(file);
  std::ostringstream contents;
  contents << file.rdbuf();
  for (const std::string& example : split(contents.str(), "====\n")) {
    SCOPED_TRACE(example);
    const std::vector<std::string> texts = split(example, "----\n");
    ASSERT_GE(texts.size(), 2);
    const std::vector<std::string> candidates = valid_candidates(example_program(texts[0]), pass);
    for (const std::string& after : std::span(texts).subspan(1)) {
      EXPECT_THAT(candidates, testing::Contains(print(with_canonical_names(example_program(after)))));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Reduce, EachPass, testing::Range<size_t>(0, all_passes().size()),
                         [](const auto& test) { return std::string(all_passes()[test.param].name); });

}  // namespace
}  // namespace warpdiff
