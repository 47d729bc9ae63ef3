#include "corpus/dedup/related.h"

#include <algorithm>
#include <map>

#include "corpus/dedup/same_bug.h"
#include "corpus/dedup/same_cure.h"
#include "corpus/dedup/wrong_instructions.h"

namespace warpdiff {
namespace {

constexpr size_t kMostRelated = 3;
// A trait that more bugs have says nothing.
constexpr size_t kMostWithATrait = 6;

// Where it is cured, what is wrong in its code, and its constructs.
Labels traits_in(const DedupEvidence& evidence) {
  Labels traits = CureSet(evidence.cures, Widths::kIgnored).uncommon_operations();
  traits.merge(wrong_instructions(evidence).emitted);
  traits.insert(evidence.constructs.begin(), evidence.constructs.end());
  for (const char* everyday : {"if", "loop"}) traits.erase(everyday);
  return traits;
}

// Those of most of its cases, and the cases that it is linked to, though they may be another bug's.
Labels traits_of(const Bug& bug) {
  const std::vector<const DedupEvidence*> all_evidence = bug.evidence();
  std::map<std::string, size_t> cases_with;
  for (const DedupEvidence* evidence : all_evidence) {
    for (const std::string& trait : traits_in(*evidence)) ++cases_with[evidence->stage + " " + trait];
  }
  Labels traits;
  for (const auto& [trait, count] : cases_with) {
    if (2 * count >= all_evidence.size()) traits.insert(trait);
  }
  for (const auto& [pair, link] : bug.links()) {
    if (link.is_same) traits.insert(pair.first + pair.second);
  }
  return traits;
}

bool share_a_kernel(const Ledger& one, const Ledger& other) {
  return std::ranges::any_of(one.cases(), [&](const auto& ours) {
    return std::ranges::any_of(other.cases(),
                               [&](const auto& theirs) { return ours.second->kernel == theirs.second->kernel; });
  });
}

}  // namespace

std::vector<std::vector<size_t>> possibly_related(std::span<const Bug> bugs) {
  std::map<std::string, std::vector<size_t>> by_trait;
  for (size_t index = 0; index < bugs.size(); ++index) {
    for (const std::string& trait : traits_of(bugs[index])) by_trait[trait].push_back(index);
  }
  std::vector<std::map<size_t, double>> likeness(bugs.size());
  for (const auto& [trait, holders] : by_trait) {
    if (holders.size() > kMostWithATrait) continue;
    for (const size_t one : holders) {
      for (const size_t other : holders) {
        if (one != other) likeness[one][other] += 1.0 / static_cast<double>(holders.size());
      }
    }
  }
  std::vector<std::vector<size_t>> related;
  for (const std::map<size_t, double>& others : likeness) {
    std::vector<std::pair<size_t, double>> likest(others.begin(), others.end());
    std::ranges::stable_sort(likest, std::greater<>(), [](const auto& entry) { return entry.second; });
    likest.resize(std::min(likest.size(), kMostRelated));
    std::vector<size_t>& places = related.emplace_back();
    for (const auto& [other, score] : likest) places.push_back(other);
  }
  return related;
}

std::string catalogued_as(const Bug& bug, std::span<const Bug> catalogue) {
  std::string by_experiment;
  for (const Bug& known : catalogue) {
    std::vector<Link> links = links_between(bug, known);
    for (const auto& [pair, link] : bug.links()) {
      if (link.is_same && known.cases().contains(link.other)) links.push_back(link);
    }
    if (share_a_kernel(bug, known)) return known.first().id;
    if (links.empty() || fail_on_different_toolkits(bug, known)) continue;
    if (std::ranges::count(links, Link::Ground::kIdentity, &Link::ground) > 0) return known.first().id;
    if (by_experiment.empty()) by_experiment = known.first().id;
  }
  return by_experiment;
}

}  // namespace warpdiff
