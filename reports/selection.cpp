#include "reports/selection.h"

#include <algorithm>
#include <map>

namespace warpdiff {
namespace {

struct Selector {
  std::string_view word;
  std::string_view property;
  std::function<bool(const BugSummary&)> holds;
};

std::vector<Selector> selectors() {
  std::vector<Selector> all = {
      {"newest", "toolkit", [](const BugSummary& bug) { return bug.merits.in_newest == Standing::kPresent; }},
      {"wrong-code", "verdict", [](const BugSummary& bug) { return bug.merits.is_silent; }},
      {"ordinary", "inputs", [](const BugSummary& bug) { return bug.merits.has_ordinary_inputs; }},
      {"uncatalogued", "catalogue", [](const BugSummary& bug) { return bug.known_as.empty(); }},
  };
  for (const Language language : {Language::kPlainCpp, Language::kIntrinsics, Language::kPtx})
    all.push_back(
        {name_of(language), "language", [=](const BugSummary& bug) { return bug.merits.language == language; }});
  for (const Mark::Kind kind : {Mark::Kind::kOpen, Mark::Kind::kFiled, Mark::Kind::kIgnored})
    all.push_back({name_of(kind), "status", [=](const BugSummary& bug) { return bug.record.status().kind == kind; }});
  return all;
}

}  // namespace

std::vector<std::string> selection_words() {
  std::vector<std::string> words;
  for (const Selector& selector : selectors()) words.emplace_back(selector.word);
  return words;
}

void keep_only(const std::vector<std::string>& words, Summary& summary) {
  std::map<std::string_view, std::vector<Selector>> by_property;
  for (const Selector& selector : selectors()) {
    if (std::ranges::count(words, selector.word) > 0) by_property[selector.property].push_back(selector);
  }
  summary.left_out = std::erase_if(summary.findings, [&](const BugSummary& bug) {
    return std::ranges::any_of(by_property, [&](const auto& entry) {
      return std::ranges::none_of(entry.second, [&](const Selector& selector) { return selector.holds(bug); });
    });
  });
}

}  // namespace warpdiff
