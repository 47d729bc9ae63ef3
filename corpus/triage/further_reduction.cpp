#include "corpus/triage/further_reduction.h"

#include <algorithm>
#include <set>

#include "corpus/patterns/flow.h"
#include "corpus/reduce/anatomy.h"
#include "corpus/reduce/restart.h"
#include "corpus/reduce/rows.h"
#include "corpus/triage/cure_tree.h"
#include "generator/edit/queries.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

enum class Unhide : uint8_t { kAsItWas, kAsInput };

Program without_opaque_values(Program program, Unhide how = Unhide::kAsItWas) {
  for_each_function(program, [&](Function& function) {
    rewrite_exprs(program, function.body, [&](Expr& expr) {
      if (!is_opaque(expr)) return;
      const bool takes_input = how == Unhide::kAsInput && &function == &program.kernel;
      expr = takes_input ? fresh_input(program, expr.type.scalar) : Expr(expr.operands.front());
    });
  });
  return program;
}

// The operations whose results the program hides, seen through copies and conversions.
Labels hidden_operations(const Program& program) {
  const DataFlow flow(program);
  Labels families;
  for (const Expr* value : values_of(program)) {
    if (!is_opaque(*value)) continue;
    for (const Expr* origin : flow.origins(value->operands.front(), DataFlow::Through::kForwarding)) {
      if (origin->op != nullptr && !is_conversion(*origin)) families.emplace(origin->op->family());
    }
  }
  return families;
}

// Reduces a failing program and its cured twin as one. A value that the cure hides stays hidden in the program that is
// reduced, so the cure follows it through every edit.
class TwinReduction {
 public:
  TwinReduction(Pattern cure, Trial& trial) : cure_(without_context(std::move(cure))), trial_(trial) {}

  // Nothing unless the program fails, and the cure cures it.
  std::optional<Program> from(Program failing, bool unrolls) {
    if (hides_a_value(remedy()) && !cure_.avoid(failing)) return std::nullopt;
    if (unrolls) failing = with_short_loops_unrolled(std::move(failing));
    const std::optional<Specimen> start = specimen_of(std::move(failing));
    if (!start) return std::nullopt;
    answers_ = {start->expected};
    hidden_ = {};
    if (!hold({&*start, 1}).front()) return std::nullopt;
    ReductionLimits limits = trial_.limits();
    limits.tells_bugs_apart = true;
    return without_opaque_values(reduce_code(
        start->program, [this](std::span<const Specimen> candidates) { return hold(candidates); }, limits));
  }

 private:
  static PatternSet without_context(Pattern pattern) {
    pattern.context.clear();
    return PatternSet({std::move(pattern)});
  }

  [[nodiscard]] Remedy remedy() const { return cure_.patterns().front().remedy; }

  // Another operation under the cure may well be another bug, unless it computes the very same.
  [[nodiscard]] bool hides_the_same(const Specimen& candidate) const {
    return answers_.contains(candidate.expected) ||
           std::ranges::includes(hidden_, hidden_operations(candidate.program));
  }

  std::vector<bool> hold(std::span<const Specimen> candidates) {
    std::vector<size_t> asked;
    std::vector<Specimen> failing;
    for (size_t index = 0; index < candidates.size(); ++index) {
      if (!hides_the_same(candidates[index])) continue;
      asked.push_back(index);
      failing.push_back({without_opaque_values(candidates[index].program), candidates[index].expected});
    }
    const std::vector<bool> fails = trial_.fails(failing);

    std::vector<size_t> suspects;
    std::vector<Specimen> twins;
    for (size_t index = 0; index < asked.size(); ++index) {
      if (!fails[index]) continue;
      suspects.push_back(asked[index]);
      Specimen& twin = twins.emplace_back(candidates[asked[index]]);
      if (!hides_a_value(remedy())) cure_.avoid(twin.program);
    }
    const std::vector<bool> is_cured = trial_.passes(twins);

    std::vector<bool> holds(candidates.size());
    for (size_t index = 0; index < suspects.size(); ++index) {
      if (!is_cured[index]) continue;
      holds[suspects[index]] = true;
      answers_.insert(twins[index].expected);
      hidden_.merge(hidden_operations(twins[index].program));
    }
    return holds;
  }

  PatternSet cure_;
  Trial& trial_;
  std::set<Digest> answers_;  // Of the programs that have held so far, as is the next.
  Labels hidden_;
};

}  // namespace

Program reduce_further(const Specimen& reduced, const Pattern& cure, Trial& trial) {
  TwinReduction reduction(cure, trial);
  // A workaround that cannot simply go may be what makes its value unknown, which an input does too.
  for (const Unhide how : {Unhide::kAsItWas, Unhide::kAsInput}) {
    const Program bare = without_opaque_values(reduced.program, how);
    std::optional<Program> best = reduction.from(bare, false);
    if (best && with_short_loops_unrolled(bare) != bare) {
      std::optional<Program> unrolled = reduction.from(bare, true);
      if (unrolled && anatomy_of(*unrolled).size < anatomy_of(*best).size) best = std::move(unrolled);
    }
    if (best) return *best;
    if (bare == reduced.program) break;
  }
  return reduced.program;
}

}  // namespace warpdiff
