#include "corpus/record/ledger.h"

#include <algorithm>

namespace warpdiff {

void Ledger::add(const CaseRef& added) { cases_.emplace(added->id, added); }

void Ledger::add(const Sighting& sighting) {
  std::vector<Sighting>& earlier = sightings_[sighting.case_id];
  const auto [first, last] = std::ranges::equal_range(earlier, sighting.time, {}, &Sighting::time);
  const auto is_copy = [&](const Sighting& other) {
    return other.outcome == sighting.outcome && other.setting.builds_like(sighting.setting) &&
           other.setting.gpu == sighting.setting.gpu;
  };
  if (std::none_of(first, last, is_copy)) earlier.insert(last, sighting);
}

void Ledger::add(const Link& link) {
  const auto precedence = [](const Link& one) { return std::pair(one.ground == Link::Ground::kUser, one.time); };
  Link& held = links_.emplace(std::minmax(link.one, link.other), link).first->second;
  const bool only_weakens = held.is_same && link.is_same && link.ground > held.ground;
  if (precedence(link) > precedence(held) && !only_weakens) held = link;
}

void Ledger::add(const Mark& mark) {
  if (std::ranges::count(marks_, mark) == 0)
    marks_.insert(std::ranges::upper_bound(marks_, mark.time, {}, &Mark::time), mark);
}

void Ledger::add(const Announcement& announcement) { announcements_.push_back(announcement); }

void Ledger::add(const Ledger& more) {
  cases_.insert(more.cases_.begin(), more.cases_.end());
  for (const auto& [case_id, sightings] : more.sightings_) {
    for (const Sighting& sighting : sightings) add(sighting);
  }
  for (const auto& [pair, link] : more.links_) add(link);
  for (const Mark& mark : more.marks_) add(mark);
  announcements_.insert(announcements_.end(), more.announcements_.begin(), more.announcements_.end());
}

std::span<const Sighting> Ledger::sightings_of(const std::string& case_id) const {
  const auto found = sightings_.find(case_id);
  return found == sightings_.end() ? std::span<const Sighting>() : found->second;
}

Ledger Ledger::as_foreign() const {
  Ledger foreign = *this;
  for (Announcement& announcement : foreign.announcements_) announcement.is_foreign = true;
  return foreign;
}

Ledger Ledger::without(const Labels& case_ids) const {
  Ledger rest = *this;
  const auto is_named = [&](const auto& entry) { return case_ids.contains(entry.first); };
  std::erase_if(rest.cases_, is_named);
  std::erase_if(rest.sightings_, is_named);
  std::erase_if(rest.links_, [&](const auto& entry) { return case_ids.contains(entry.second.one); });
  std::erase_if(rest.marks_, [&](const Mark& mark) { return case_ids.contains(mark.case_id); });
  return rest;
}

}  // namespace warpdiff
