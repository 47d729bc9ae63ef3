#include "corpus/triage/knowledge.h"

#include <algorithm>

#include "corpus/record/standing.h"

namespace warpdiff {
namespace {

Knowledge::Entry entry_for(const Bug& bug, const Setting& setting, const CaseFilter& applies) {
  Knowledge::Entry entry = {bug.first().id};
  std::vector<Pattern> patterns;
  for (const auto& [id, one] : bug.cases()) {
    const bool can_show = !setting.gpu.empty() || !one->failure.needs_running();
    if (!can_show || standing_in(setting, *one, bug) == Standing::kFixed) continue;
    const bool does_apply = applies(*one, bug);
    // One that is not for filing must not explain another build's crash.
    if (!does_apply && !bug.is_for_filing()) continue;
    for (const Sighting& sighting : bug.sightings_of(id)) {
      const bool is_here = sighting.setting.builds_like(setting) && !one->failure.needs_running();
      if (is_here && sighting.outcome.names_its_bug()) entry.signatures.insert(sighting.outcome);
    }
    if (!does_apply) continue;
    entry.cases.push_back(one);
    const std::optional<Pattern>& pattern = one->cause.pattern;
    if (pattern && std::ranges::count(patterns, *pattern) == 0) patterns.push_back(*pattern);
  }
  entry.patterns = PatternSet(std::move(patterns));
  return entry;
}

void add_exclusions(const Knowledge::Entry& entry, Knowledge& knowledge) {
  for (const CaseRef& one : entry.cases) {
    // Where there is a remedy, losing whole programs is worth it only for a bug that keeps coming back.
    if (one->cause.excluded.empty() || (one->cause.pattern && entry.cases.size() < 3)) continue;
    const Exclusion exclusion = {one->cause.excluded, one->failure.build};
    knowledge.not_to_generate.push_back(exclusion);
    if (one->failure.outcome.verdict != Verdict::kMismatch) knowledge.not_to_build.push_back(exclusion);
    // Lanes that have not come together again upset whatever they do together next, in any build.
    const Labels control = unusual_control_in(exclusion.labels);
    if (control.empty() || shared(exclusion.labels, cooperating_labels()).empty() || !one->failure.needs_running())
      continue;
    for (const std::string& upset : cooperating_labels())
      knowledge.not_to_generate.push_back({{*control.begin(), upset}});
  }
}

bool is_for_whole_construct(const Pattern& pattern) {
  return pattern.context.empty() && find_op(pattern.tree.labels.front()) == nullptr;
}

}  // namespace

const Knowledge::Entry* Knowledge::with_signature(const Outcome& outcome) const {
  const auto entry = std::ranges::find_if(entries, [&](const Entry& one) { return one.signatures.contains(outcome); });
  return entry == entries.end() ? nullptr : &*entry;
}

const Knowledge::Entry* Knowledge::worth_another_look(const Program& program, const Failure& failure) const {
  if (const Entry* entry = with_signature(failure.outcome)) {
    return entry->patterns.matches(program) || is_excluded(program, not_to_build, failure.build) ? nullptr : entry;
  }
  if (failure.outcome.verdict != Verdict::kMismatch) return nullptr;
  const auto entry = std::ranges::find_if(entries, [&](const Entry& one) {
    return one.signatures.empty() && std::ranges::any_of(one.patterns.patterns(), is_for_whole_construct) &&
           one.patterns.matches(program);
  });
  return entry == entries.end() ? nullptr : &*entry;
}

size_t Knowledge::count_own_bugs() const {
  return std::ranges::count_if(
      bugs, [](const Bug& bug) { return bug.is_announced() && !bug.first().is_foreign && bug.is_for_filing(); });
}

const Bug* Knowledge::bug_with_case(const std::string& case_id) const {
  const auto bug = std::ranges::find_if(bugs, [&](const Bug& one) { return one.cases().contains(case_id); });
  return bug == bugs.end() ? nullptr : &*bug;
}

Knowledge knowledge_in(const Setting& setting, std::vector<Bug> bugs, const Labels& not_avoided,
                       const CaseFilter& applies) {
  Knowledge knowledge = {std::move(bugs)};
  std::vector<Pattern> to_avoid;
  std::vector<Pattern> by_cure;
  for (const Bug& bug : knowledge.bugs) {
    if (!bug.is_announced()) continue;
    Knowledge::Entry entry = entry_for(bug, setting, applies);
    if (entry.cases.empty() && entry.signatures.empty()) continue;
    if (!bug.first().failure.outcome.names_its_bug()) {
      std::ranges::copy(entry.patterns.patterns(), std::back_inserter(by_cure));
    }
    if (std::ranges::none_of(not_avoided, [&](const std::string& id) { return bug.has_id(id); })) {
      std::ranges::copy(entry.patterns.patterns(), std::back_inserter(to_avoid));
      add_exclusions(entry, knowledge);
    }
    knowledge.entries.push_back(std::move(entry));
  }
  knowledge.by_cure = PatternSet(by_cure);
  std::erase_if(by_cure, is_for_whole_construct);
  knowledge.by_narrow_cure = PatternSet(std::move(by_cure));
  knowledge.to_avoid = PatternSet(to_avoid);
  std::erase_if(to_avoid, is_for_whole_construct);
  knowledge.to_avoid_lightly = PatternSet(std::move(to_avoid));
  return knowledge;
}

Labels operations_to_leave_out(const Knowledge& knowledge, std::string_view build) {
  Labels families;
  for (const Exclusion& exclusion : knowledge.not_to_generate) {
    if (exclusion.build == build && exclusion.labels.size() == 1) families.insert(*exclusion.labels.begin());
  }
  return families;
}

bool is_excluded(const Program& program, const std::vector<Exclusion>& exclusions, std::string_view build) {
  const auto applies = [&](const Exclusion& exclusion) { return exclusion.build.empty() || exclusion.build == build; };
  if (std::ranges::none_of(exclusions, applies)) return false;
  const Labels vocabulary = vocabulary_of(program);
  return std::ranges::any_of(exclusions, [&](const Exclusion& exclusion) {
    return applies(exclusion) && std::ranges::includes(vocabulary, exclusion.labels);
  });
}

}  // namespace warpdiff
