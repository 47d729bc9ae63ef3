#include "corpus/reduce/candidate.h"

#include "generator/edit/dead_code.h"
#include "generator/edit/declarations.h"
#include "generator/ir/validate.h"

namespace warpdiff {
namespace {

// From 0 for disjoint sets to 1 for equal ones.
double likeness(const Parts& left, const Parts& right) {
  const size_t only_left = without(left, right).size();
  const size_t either = only_left + right.size();
  return either == 0 ? 1 : static_cast<double>(left.size() - only_left) / static_cast<double>(either);
}

}  // namespace

Program build(Program program, const Candidate& candidate) {
  Sites sites(candidate.site);
  candidate.pass->edit(program, sites);
  if (candidate.cleanup == Cleanup::kDeadCode) sweep_dead_code(program);
  if (candidate.cleanup == Cleanup::kDeclarations) sweep_declarations(program);
  return program;
}

std::vector<Candidate> candidates_of(const Program& program, const Anatomy& anatomy, const Pass& pass,
                                     Cleanup cleanup) {
  Sites all;
  Program unchanged = program;
  pass.edit(unchanged, all);

  std::vector<Candidate> candidates;
  for (size_t site = 0; site < all.count(); ++site) {
    Candidate candidate = {&pass, site, cleanup};
    const Anatomy after = anatomy_of(build(program, candidate));
    if (after.size >= anatomy.size) continue;
    candidate.size = after.size;
    candidate.statements = after.statements;
    candidate.removed = without(anatomy.parts, after.parts);
    candidate.added = without(after.parts, anatomy.parts);
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

bool repeat_edit(Program& program, const Candidate& earlier) {
  const Anatomy anatomy = anatomy_of(program);
  const Parts still_to_remove = without(earlier.removed, without(earlier.removed, anatomy.parts));
  if (still_to_remove.empty()) return false;

  const std::vector<Candidate> candidates = candidates_of(program, anatomy, *earlier.pass, earlier.cleanup);
  const Candidate* best = nullptr;
  double best_likeness = 0;
  for (const Candidate& candidate : candidates) {
    const double in_removed = likeness(candidate.removed, still_to_remove);
    const double overall = 2 * in_removed + likeness(candidate.added, earlier.added);
    if (in_removed >= 0.5 && overall > best_likeness) {
      best = &candidate;
      best_likeness = overall;
    }
  }
  if (best == nullptr) return false;
  Program edited = build(program, *best);
  if (validate(edited)) return false;
  program = std::move(edited);
  return true;
}

}  // namespace warpdiff
