#include "corpus/triage/exhibit.h"

#include <algorithm>
#include <functional>

#include "corpus/record/announcement.h"
#include "corpus/record/ordinary.h"
#include "corpus/reduce/window.h"
#include "generator/edit/declarations.h"
#include "generator/ir/build.h"
#include "generator/ir/float_bits.h"
#include "generator/ir/layout.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

// It is made to the failing program and to the cured one alike.
using Rewrite = std::function<void(Program&)>;

constexpr auto kOrdinaryNumbers = std::to_array<double>({1, 2, 3, -1, -2, 5, -7, 100, -100, 1000, 0.5, -1.5});
constexpr size_t kMostInputsRewritten = 16;
constexpr size_t kMostInputsListed = 512;
constexpr uint64_t kDrawsOfAllInputs = 48;

Word ordinary_number(Scalar type, size_t choice) {
  const double number = kOrdinaryNumbers[choice % kOrdinaryNumbers.size()];
  if (is_float(type)) return from_real(number, type);
  return truncate(static_cast<int64_t>(is_signed(type) ? number : std::abs(number)), type);
}

bool is_small(Scalar type, Word bits) {
  return is_ordinary(type, bits) && (is_float(type) || is_near_zero(type, bits));
}

struct InputValue {
  size_t global;
  size_t position;
  Scalar type;

  [[nodiscard]] auto& in(auto& program) const { return program.globals[global].fill.values[position]; }
};

std::vector<InputValue> listed_inputs(const Program& program) {
  std::vector<InputValue> inputs;
  for (size_t index = 0; index < program.globals.size(); ++index) {
    const Variable& global = program.globals[index];
    if (global.fill.values.empty()) continue;
    const std::vector<Leaf> leaves = leaves_of(program, global.type);
    for (size_t position = 0; position < global.fill.values.size(); ++position)
      inputs.push_back({index, position, leaves[position % leaves.size()].type});
  }
  return inputs;
}

// The same operation in fewer words, but defined for fewer values.
std::optional<Expr> unguarded(const Expr& expr) {
  const Scalar type = expr.operands[0].type.scalar;
  if (const Op* plain = find_op(std::string(expr.op->family()) + "_nsw." + std::string(info(type).name)))
    return operation(*plain, expr.operands);
  if (expr.op->family() != "bits") return std::nullopt;
  const Op& as_int = op_for("as_int", type);
  return operation(conversion(expr.type.scalar, as_int.result), {operation(as_int, expr.operands)});
}

class Polisher {
 public:
  Polisher(Exhibit exhibit, Trial& trial) : best_(std::move(exhibit)), trial_(trial) {}

  Exhibit run() && {
    take_first({sweep_declarations});
    // Each try at a fault or a hang costs a process.
    if (trial_.failure().outcome.verdict == Verdict::kMismatch) make_inputs_ordinary();
    for (const Op* op : guarded_operations()) take_first({[op](Program& program) { unguard(program, op); }});
    return std::move(best_);
  }

 private:
  void take_first(const std::vector<Rewrite>& rewrites) {
    std::vector<Specimen> failing;
    std::vector<std::optional<Specimen>> cured;
    for (const Rewrite& rewrite : rewrites) {
      Exhibit changed = best_;
      rewrite(changed.failing);
      if (changed.cured) rewrite(*changed.cured);
      std::optional<Specimen> specimen = changed.failing == best_.failing ? std::nullopt : specimen_of(changed.failing);
      if (!specimen || is_newly_ambiguous(changed.failing)) continue;
      failing.push_back(std::move(*specimen));
      cured.push_back(changed.cured ? specimen_of(*changed.cured) : std::nullopt);
    }
    const std::vector<bool> fails = trial_.fails(failing);
    for (size_t index = 0; index < failing.size(); ++index) {
      const std::optional<Specimen>& twin = cured[index];
      // It may have failed only beside the others.
      if (!fails[index] || (failing.size() > 1 && !trial_.fails({&failing[index], 1}).front())) continue;
      if (best_.cured && !(twin && trial_.passes({&*twin, 1}).front())) continue;
      best_ = {std::move(failing[index].program), twin ? std::optional(twin->program) : std::nullopt};
      return;
    }
  }

  [[nodiscard]] bool is_newly_ambiguous(const Program& program) const {
    return rests_on_ambiguity(program, trial_.failure()) && !rests_on_ambiguity(best_.failing, trial_.failure());
  }

  // First all at once, since one extreme value often needs another.
  void make_inputs_ordinary() {
    write_out_fills(best_.failing, kMostInputsListed);
    if (best_.cured) write_out_fills(*best_.cured, kMostInputsListed);

    const std::vector<InputValue> inputs = listed_inputs(best_.failing);
    const auto is_awkward = [this](const InputValue& input) { return !is_small(input.type, input.in(best_.failing)); };
    if (std::ranges::none_of(inputs, is_awkward)) return;
    std::vector<Rewrite> draws;
    for (uint64_t draw = 0; draw < kDrawsOfAllInputs; ++draw) {
      draws.emplace_back([&inputs, draw](Program& program) {
        uint64_t choice = draw;
        for (const InputValue& input : inputs) {
          const bool is_kept = draw % 2 == 0 && is_small(input.type, input.in(program));
          if (!is_kept) input.in(program) = ordinary_number(input.type, choice = scramble(choice + 1));
        }
      });
    }
    take_first(draws);
    size_t rewritten = 0;
    for (const InputValue& input : inputs) {
      if (!is_awkward(input) || ++rewritten > kMostInputsRewritten) continue;
      std::vector<Rewrite> choices;
      for (size_t choice = 0; choice < kOrdinaryNumbers.size(); ++choice)
        choices.emplace_back([=](Program& program) { input.in(program) = ordinary_number(input.type, choice); });
      take_first(choices);
    }
  }

  [[nodiscard]] std::vector<const Op*> guarded_operations() const {
    std::vector<const Op*> ops;
    for_each_function(best_.failing, [&](const Function& function) {
      for_each_expr(best_.failing, function.body, [&](const Expr& expr, Use) {
        if (expr.op != nullptr && unguarded(expr) && std::ranges::count(ops, expr.op) == 0) ops.push_back(expr.op);
      });
    });
    return ops;
  }

  static void unguard(Program& program, const Op* op) {
    for_each_function(program, [&](Function& function) {
      for_each_expr(program, function.body, [&](Expr& expr, Use) {
        if (expr.op == op) expr = unguarded(expr).value();
      });
    });
  }

  Exhibit best_;
  Trial& trial_;
};

}  // namespace

Exhibit exhibit_of(const Program& witness, const std::optional<Pattern>& cure, Trial& trial) {
  Exhibit exhibit = {witness, cure ? with_workaround(witness, *cure) : std::nullopt};
  const std::optional<Specimen> twin = exhibit.cured ? specimen_of(*exhibit.cured) : std::nullopt;
  if (!twin || !trial.passes({&*twin, 1}).front()) exhibit.cured.reset();
  if (trial.failure().outcome.verdict == Verdict::kHang || trial.failure().outcome.verdict == Verdict::kCompilerTimeout)
    return exhibit;
  return Polisher(std::move(exhibit), trial).run();
}

}  // namespace warpdiff
