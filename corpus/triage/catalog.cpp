#include "corpus/triage/catalog.h"

#include <algorithm>

namespace warpdiff {
namespace {

void append_patterns(const KnownBug& bug, std::vector<Pattern>& patterns) {
  for (const Example& example : bug.examples) {
    if (example.cause.pattern) patterns.push_back(*example.cause.pattern);
  }
}

std::shared_ptr<const Knowledge::Entry> entry_for(KnownBug bug) {
  std::vector<Pattern> patterns;
  append_patterns(bug, patterns);
  return std::make_shared<Knowledge::Entry>(Knowledge::Entry{std::move(bug), PatternSet(std::move(patterns))});
}

}  // namespace

bool Knowledge::shuns(const Program& program) const {
  if (shunned.empty()) return false;
  const Labels vocabulary = vocabulary_of(program);
  return std::ranges::any_of(shunned,
                             [&](const Labels& context) { return std::ranges::includes(vocabulary, context); });
}

const KnownBug* Knowledge::with_id(const std::string& id) const {
  const auto entry = std::ranges::find_if(entries, [&](const auto& one) { return one->bug.id == id; });
  return entry == entries.end() ? nullptr : &(*entry)->bug;
}

const Knowledge::Entry* Knowledge::with_signature(const Outcome& outcome) const {
  const auto entry =
      std::ranges::find_if(entries, [&](const auto& one) { return one->bug.failure.outcome == outcome; });
  return entry == entries.end() ? nullptr : entry->get();
}

Catalog::Catalog(Labels not_avoided)
    : not_avoided_(std::move(not_avoided)), knowledge_(std::make_shared<Knowledge>()) {}

std::shared_ptr<const Knowledge> Catalog::knowledge() const {
  const std::scoped_lock lock(mutex_);
  return knowledge_;
}

void Catalog::learn(const KnownBug& bug) {
  const std::scoped_lock lock(mutex_);
  auto entries = knowledge_->entries;
  const auto same = std::ranges::find_if(entries, [&](const auto& entry) { return entry->bug.id == bug.id; });
  if (same == entries.end()) {
    entries.push_back(entry_for(bug));
  } else {
    KnownBug merged = (*same)->bug;
    merged.examples.insert(merged.examples.end(), bug.examples.begin(), bug.examples.end());
    *same = entry_for(std::move(merged));
  }
  std::vector<Pattern> to_avoid;
  std::vector<Pattern> to_avoid_lightly;
  std::vector<Pattern> wrong_code;
  std::vector<Labels> shunned;
  for (const auto& entry : entries) {
    if (!is_grouped_by_signature(entry->bug.failure.outcome.verdict)) append_patterns(entry->bug, wrong_code);
    if (not_avoided_.contains(entry->bug.id)) continue;
    append_patterns(entry->bug, to_avoid);
    for (const Example& example : entry->bug.examples) {
      // Losing whole programs is worth it only for a bug that keeps coming back.
      if (!example.cause.shunned.empty() && entry->bug.examples.size() > 1) shunned.push_back(example.cause.shunned);
    }
  }
  std::ranges::remove_copy_if(to_avoid, std::back_inserter(to_avoid_lightly), [](const Pattern& pattern) {
    return pattern.context.empty() && find_op(pattern.tree.labels.front()) == nullptr;
  });
  knowledge_ = std::make_shared<Knowledge>(Knowledge{std::move(entries), PatternSet(std::move(to_avoid)),
                                                     PatternSet(std::move(to_avoid_lightly)),
                                                     PatternSet(std::move(wrong_code)), std::move(shunned)});
}

}  // namespace warpdiff
