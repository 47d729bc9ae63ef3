#include "corpus/record/bug.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "corpus/record/standing.h"

namespace warpdiff {
namespace {

// By toolkit and architecture: whether any of some cases fails there. Nothing where none could be tried.
using Presence = std::map<std::pair<std::string, Arch>, bool>;

void add_presence(const Case& which, const Ledger& ledger, Presence& presence) {
  for (const Sighting& sighting : ledger.sightings_of(which.id)) {
    const Standing standing = standing_in(sighting.setting, which, ledger);
    if (standing == Standing::kNotTried) continue;
    presence[{sighting.setting.toolkit, sighting.setting.arch}] |= standing == Standing::kPresent;
  }
}

bool differ(const Presence& one, const Presence& other) {
  return std::ranges::any_of(one, [&](const auto& entry) {
    const auto found = other.find(entry.first);
    return found != other.end() && found->second != entry.second;
  });
}

// Disjoint sets of a ledger's cases.
class Groups {
 public:
  explicit Groups(const Ledger& ledger) {
    for (const auto& [id, one] : ledger.cases()) {
      Node& node = nodes_[id];
      node.parent = &node;
      add_presence(*one, ledger, node.presence);
    }
  }

  // The same for all cases of one group. Null for a case that the ledger lacks.
  const void* group_of(const std::string& id) { return root_of(id); }

  void follow(const Link& link) {
    Node* one = root_of(link.one);
    Node* other = root_of(link.other);
    if (one == nullptr || other == nullptr || one == other) return;
    if (!link.is_same) {
      one->apart_from.push_back(link.other);
      other->apart_from.push_back(link.one);
      return;
    }
    if (link.ground == Link::Ground::kExperiment && differ(one->presence, other->presence)) return;
    if (std::ranges::any_of(one->apart_from, [&](const std::string& id) { return root_of(id) == other; })) return;
    other->parent = one;
    one->apart_from.insert(one->apart_from.end(), other->apart_from.begin(), other->apart_from.end());
    for (const auto& [where, is_present] : other->presence) one->presence[where] |= is_present;
  }

 private:
  struct Node {
    Node* parent = nullptr;
    Presence presence;
    std::vector<std::string> apart_from;
  };

  Node* root_of(const std::string& id) {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) return nullptr;
    Node* node = &found->second;
    while (node->parent != node) node = node->parent = node->parent->parent;
    return node;
  }

  std::map<std::string, Node> nodes_;
};

// The stronger ground first, and on each ground what keeps apart before what joins.
std::vector<Link> links_by_precedence(const Ledger& ledger) {
  std::vector<Link> links;
  for (const auto& [pair, link] : ledger.links()) links.push_back(link);
  std::map<std::string, std::string> first_with_kernel;
  for (const auto& [id, one] : ledger.cases()) {
    const auto [first, is_first] = first_with_kernel.emplace(one->kernel, id);
    if (!is_first) links.push_back({id, first->second, Link::Ground::kIdentity});
  }
  std::ranges::stable_sort(links, {}, [](const Link& link) { return std::tie(link.ground, link.is_same, link.time); });
  return links;
}

bool is_called_duplicate(const std::string& case_id, const Ledger& ledger) {
  bool is_so = false;
  for (const Mark& mark : ledger.marks()) {
    if (mark.case_id == case_id && !mark.is_status()) is_so = mark.kind == Mark::Kind::kDuplicate;
  }
  return is_so;
}

}  // namespace

const Announcement& Bug::first() const {
  return *std::ranges::min_element(announcements(), {}, [this](const Announcement& one) {
    return std::tuple(!one.explanation.is_for_filing(), one.is_foreign, is_called_duplicate(one.case_id, *this));
  });
}

Mark Bug::status() const {
  Mark latest;
  for (auto mark = marks().begin(); mark != marks().end(); ++mark) {
    const auto withdraws = [&](const Mark& later) {
      return later.case_id == mark->case_id && later.kind == Mark::Kind::kDuplicate;
    };
    // A duplicate that was ignored must not make the bug so, but one that was filed has been.
    if (mark->is_status() && (mark->kind == Mark::Kind::kFiled || std::none_of(mark, marks().end(), withdraws)))
      latest = *mark;
  }
  return latest;
}

bool Bug::has_id(const std::string& id) const { return std::ranges::count(announcements(), id, &Announcement::id) > 0; }

std::vector<const DedupEvidence*> Bug::evidence() const {
  std::vector<const DedupEvidence*> all;
  for (const auto& [case_id, of_case] : sightings()) {
    for (const Sighting& sighting : of_case) {
      if (sighting.evidence) all.push_back(sighting.evidence.get());
    }
  }
  return all;
}

std::vector<Bug> bugs_in(const Ledger& ledger) {
  Groups groups(ledger);
  for (const Link& link : links_by_precedence(ledger)) groups.follow(link);

  std::vector<Bug> bugs;
  std::map<const void*, size_t> places;
  const auto bug_of = [&](const std::string& case_id) -> Bug& {
    const auto [place, is_new] = places.emplace(groups.group_of(case_id), bugs.size());
    return is_new ? bugs.emplace_back() : bugs[place->second];
  };
  for (const bool is_foreign : {false, true}) {
    for (const Announcement& announcement : ledger.announcements()) {
      if (announcement.is_foreign != is_foreign) continue;
      // One whose programs are lost is still listed.
      (ledger.cases().contains(announcement.case_id) ? bug_of(announcement.case_id) : bugs.emplace_back())
          .add(announcement);
    }
  }
  for (const auto& [id, one] : ledger.cases()) {
    Bug& bug = bug_of(id);
    bug.add(one);
    for (const Sighting& sighting : ledger.sightings_of(id)) bug.add(sighting);
  }
  for (const Mark& mark : ledger.marks()) {
    if (ledger.cases().contains(mark.case_id)) bug_of(mark.case_id).add(mark);
  }
  // A link that leads to another bug goes with both, so that each says why it stands alone.
  for (const auto& [pair, link] : ledger.links()) {
    for (const std::string& end : {link.one, link.other}) {
      if (ledger.cases().contains(end)) bug_of(end).add(link);
    }
  }
  return bugs;
}

bool fail_on_different_toolkits(const Ledger& one, const Ledger& other) {
  const auto presence_of = [](const Ledger& ledger) {
    Presence presence;
    for (const auto& [id, which] : ledger.cases()) add_presence(*which, ledger, presence);
    return presence;
  };
  return differ(presence_of(one), presence_of(other));
}

}  // namespace warpdiff
