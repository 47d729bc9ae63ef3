#include "corpus/mine/cover.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace warpdiff {
namespace {

using Holders = std::unordered_map<CompilerFeature, size_t>;

Holders holders_among(std::span<const CompilerFeatures> sets, const std::vector<size_t>& indices) {
  Holders holders;
  for (const size_t index : indices) {
    for (const CompilerFeature feature : sets[index]) ++holders[feature];
  }
  return holders;
}

// Takes the set whose open features are worth most, again and again. Worth only falls, so a stale figure is a bound.
std::vector<Pick> greedy(std::span<const CompilerFeatures> sets, const std::vector<size_t>& indices, auto worth_of) {
  std::unordered_set<CompilerFeature> covered;
  std::priority_queue<std::pair<double, ptrdiff_t>> queue;
  for (const size_t index : indices)
    queue.emplace(static_cast<double>(sets[index].size()), -static_cast<ptrdiff_t>(index));
  std::vector<Pick> picks;
  while (!queue.empty()) {
    const auto [bound, rank] = queue.top();
    queue.pop();
    Pick pick = {static_cast<size_t>(-rank)};
    double worth = 0;
    for (const CompilerFeature feature : sets[pick.index]) {
      if (covered.contains(feature)) continue;
      pick.duty.push_back(feature);
      worth += worth_of(feature);
    }
    if (pick.duty.empty()) continue;
    if (worth < bound) {
      queue.emplace(worth, rank);
      continue;
    }
    covered.insert(pick.duty.begin(), pick.duty.end());
    picks.push_back(std::move(pick));
  }
  return picks;
}

// The last picks are the poorest, and the first to go.
std::vector<size_t> without_redundant(std::span<const CompilerFeatures> sets, const std::vector<Pick>& picks) {
  std::vector<size_t> indices;
  for (const Pick& pick : std::views::reverse(picks)) indices.push_back(pick.index);
  Holders holders = holders_among(sets, indices);
  std::vector<size_t> kept;
  for (const size_t index : indices) {
    if (std::ranges::any_of(sets[index], [&](CompilerFeature feature) { return holders[feature] == 1; })) {
      kept.push_back(index);
    } else {
      for (const CompilerFeature feature : sets[index]) --holders[feature];
    }
  }
  return kept;
}

}  // namespace

CompilerFeatures common_to(const CompilerFeatures& left, const CompilerFeatures& right) {
  CompilerFeatures common;
  std::ranges::set_intersection(left, right, std::back_inserter(common));
  return common;
}

CompilerFeatures lacking_in(const CompilerFeatures& had, const CompilerFeatures& wanted) {
  CompilerFeatures lacking;
  std::ranges::set_difference(wanted, had, std::back_inserter(lacking));
  return lacking;
}

CompilerFeatures union_of(std::span<const CompilerFeatures> sets) {
  std::unordered_set<CompilerFeature> distinct;
  for (const CompilerFeatures& set : sets) distinct.insert(set.begin(), set.end());
  CompilerFeatures all(distinct.begin(), distinct.end());
  std::ranges::sort(all);
  return all;
}

std::vector<Pick> small_cover(std::span<const CompilerFeatures> sets, const CompilerFeatures& wanted) {
  std::vector<CompilerFeatures> useful;
  for (const CompilerFeatures& set : sets) useful.push_back(common_to(set, wanted));
  std::vector<size_t> all(sets.size());
  std::iota(all.begin(), all.end(), 0);
  const Holders holders = holders_among(useful, all);
  // Rare features decide which sets are needed. The common ones come along with those.
  const auto by_rarity = [&](CompilerFeature feature) { return 1 / static_cast<double>(holders.at(feature)); };
  const std::vector<size_t> needed = without_redundant(useful, greedy(useful, all, by_rarity));
  return greedy(useful, needed, [](CompilerFeature) { return 1.0; });
}

}  // namespace warpdiff
