#include "runner/ptx/reduce_ptx.h"

#include <algorithm>

#include "runner/ptx/tidy.h"

namespace warpdiff {
namespace {

PtxNames undefined_reads(const PtxListing& listing) {
  PtxNames names;
  for (const PtxFunction& function : functions_of(listing)) {
    for (const std::string& name : read_before_written(body_of(listing, function))) names.insert(function.name + name);
  }
  return names;
}

// Each step must lower it, so that reduction ends.
auto bulk_of(const PtxListing& listing) {
  PtxNames bases;
  size_t sources = 0;
  ptrdiff_t computed_addresses = 0;
  for (const PtxStatement& statement : listing) {
    sources += names_read_by(statement).size();
    if (statement.has("param") || statement.operation() == "cvta")
      std::ranges::move(names_written_by(statement), std::inserter(bases, bases.end()));
    for (const PtxAccess& access : accesses_of(statement)) computed_addresses += bases.contains(access.base) ? 0 : 1;
  }
  return std::tuple(listing.size(), computed_addresses, sources);
}

bool involves_other_threads(const PtxStatement& statement) {
  return statement.is_instruction() &&
         (statement.has("sync") || statement.has("shared") || statement.has("aligned") || statement.has("cluster"));
}

class PtxReducer {
 public:
  PtxReducer(PtxListing listing, const PtxRun* run, const PtxTest& test)
      : best_({std::move(listing)}),
        sound_(best_),
        run_(run),
        test_(test),
        undefined_(undefined_reads(best_.listing)) {}

  PtxCandidate reduce() {
    try_listing(without_debug_information(best_.listing), false);
    for (bool has_shrunk = true; has_shrunk && !test_.should_stop();) {
      const auto before = std::pair(bulk_of(best_.listing), best_.has_one_thread);
      // A compiler may well stumble over dead code.
      const PtxListing live = without_dead_code(best_.listing);
      drops_dead_code_ = live.size() == best_.listing.size() || try_listing(live, false);
      try_listing(tidied(best_.listing), false);
      if (run_ != nullptr) narrow_launch();
      for (const Simplifier simplifier : ptx_simplifiers()) apply_in_halves(simplifier);
      has_shrunk = before != std::pair(bulk_of(best_.listing), best_.has_one_thread);
    }
    return test_.is_sound(best_) ? best_ : sound_;
  }

 private:
  [[nodiscard]] PtxListing tidied(PtxListing listing) const {
    if (drops_dead_code_) listing = without_dead_code(std::move(listing));
    return without_unused_names(std::move(listing), run_ == nullptr ? "" : run_->kernel);
  }

  void narrow_launch() {
    const auto has_clusters = [](const PtxStatement& statement) {
      return statement.text.find("cluster") != std::string::npos;
    };
    if (std::ranges::any_of(best_.listing, has_clusters)) return;
    if (!best_.has_one_block) try_candidate({best_.listing, true}, true);
    if (!best_.has_one_block || best_.has_one_thread || std::ranges::any_of(best_.listing, involves_other_threads))
      return;
    PtxCandidate candidate = {best_.listing, true, true};
    for (PtxStatement& statement : candidate.listing) {
      if (const size_t found = statement.text.find(".reqntid"); found != std::string::npos)
        statement.text.replace(found, sizeof ".reqntid" - 1, ".maxntid");
    }
    try_candidate(std::move(candidate), true);
  }

  void apply_in_halves(Simplifier simplifier) {
    std::vector<Simplification> steps = simplifier(best_, run_);
    for (size_t count = steps.size(); count > 0; count = count == 1 ? 0 : (count + 1) / 2) {
      for (size_t first = 0; first < steps.size() && !test_.should_stop();) {
        const auto chosen = std::span(steps).subspan(first, std::min(count, steps.size() - first));
        if (try_listing(tidied(simplified(best_.listing, chosen)),
                        std::ranges::any_of(chosen, &Simplification::is_risky))) {
          steps = simplifier(best_, run_);
        } else {
          first += count;
        }
      }
    }
  }

  bool try_listing(PtxListing listing, bool is_risky) {
    return bulk_of(listing) < bulk_of(best_.listing) && std::ranges::includes(undefined_, undefined_reads(listing)) &&
           try_candidate({std::move(listing), best_.has_one_block, best_.has_one_thread}, is_risky);
  }

  bool try_candidate(PtxCandidate candidate, bool is_risky) {
    const std::string key =
        print_ptx(candidate.listing) + (candidate.has_one_block ? "1" : "") + (candidate.has_one_thread ? "1" : "");
    const bool is_checked = is_risky && run_ != nullptr;
    if (test_.should_stop() || !tried_.insert(std::hash<std::string>()(key)).second || !test_.still_fails(candidate) ||
        (is_checked && !test_.is_sound(candidate))) {
      return false;
    }
    best_ = std::move(candidate);
    if (is_checked) sound_ = best_;
    return true;
  }

  PtxCandidate best_;
  PtxCandidate sound_;
  const PtxRun* run_;
  const PtxTest& test_;
  PtxNames undefined_;
  std::set<size_t> tried_;
  bool drops_dead_code_ = false;
};

}  // namespace

PtxCandidate reduce_ptx(PtxListing listing, const std::optional<PtxRun>& run, const PtxTest& test) {
  return PtxReducer(std::move(listing), run ? &*run : nullptr, test).reduce();
}

}  // namespace warpdiff
