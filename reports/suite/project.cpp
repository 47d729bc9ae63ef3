#include "reports/suite/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/hash.h"
#include "corpus/words.h"
#include "generator/embedded.h"
#include "generator/interp/interpret.h"
#include "generator/ir/names.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

constexpr std::string_view kAssets = "reports/assets/suite/";
constexpr size_t kLongestHint = 36;
constexpr size_t kMostFeaturesNamed = 12;
constexpr auto kFillers = std::to_array<std::string_view>(
    {"wrong", "result", "for", "with", "when", "using", "on", "at", "const", "libnvrtc", "crash", "error"});

// Safe in any file name and command.
std::vector<std::string> safe_words_of(std::string text) {
  for (char& letter : text) letter = is_name_part(letter) ? static_cast<char>(std::tolower(letter)) : ' ';
  return split_words(text);
}

// The first telling words, each once and after a dash.
std::string hint_from(const std::string& text) {
  std::string hint;
  Names seen(kFillers.begin(), kFillers.end());
  for (const std::string& word : safe_words_of(text)) {
    if (word.size() == 1 || is_digit(word.front()) || !seen.insert(word).second) continue;
    if (hint.size() + word.size() >= kLongestHint) break;
    hint += "-" + word;
  }
  return hint;
}

}  // namespace

FileSet project_files() {
  FileSet files;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with(kAssets)) files.emplace(path.substr(kAssets.size()), text);
  }
  return files;
}

std::string bug_test_name(const Announcement& finding) {
  return fmt::format("{}{}", fmt::join(safe_words_of(finding.id), "-"),
                     hint_from(finding.title.substr(finding.title.find(':') + 1)));
}

std::vector<std::string> bug_test_comment(const BugSummary& finding, const Program& reduced) {
  const Setting& setting = finding.setting;
  std::vector<std::string> lines = {
      finding.title, "",
      fmt::format("Fails while this bug is present. Found as {} with CUDA {} for {}{}.", finding.id, setting.toolkit,
                  setting.arch.name(), setting.gpu.empty() ? "" : " on " + setting.gpu)};
  if (!finding.aliases.empty()) lines.push_back(fmt::format("Also found as {}.", fmt::join(finding.aliases, ", ")));
  if (fails_to_compile(finding.failure.outcome.verdict)) lines.emplace_back("Compiling it is the whole test.");
  if (reduced.returns_before_barriers) {
    lines.emplace_back(
        "It relies on barriers not waiting for threads that have returned; CUDA's manuals differ on that.");
  }
  if (finding.failure.needs_running()) {
    for (const std::string_view reason : interpret(reduced).ambiguities) lines.emplace_back(reason);
  }
  return lines;
}

std::string passing_test_name(const Program& program, const Names& features) {
  return fmt::format("pass{}-{}", hint_from(fmt::format("{}", fmt::join(features, " "))), short_hash(print(program)));
}

std::vector<std::string> passing_test_comment(const Names& features) {
  std::vector<std::string> lines = {
      fmt::format("Covers {}{}", *features.begin(),
                  features.size() > 1 ? fmt::format(" and {} more", features.size() - 1) : ""),
      "", "Should pass. It is in the suite because it makes the compiler produce:"};
  size_t named = 0;
  for (const std::string& feature : features) {
    if (named++ < kMostFeaturesNamed) lines.push_back("  " + feature);
  }
  if (named > kMostFeaturesNamed) lines.push_back(fmt::format("  and {} more", named - kMostFeaturesNamed));
  return lines;
}

}  // namespace warpdiff
