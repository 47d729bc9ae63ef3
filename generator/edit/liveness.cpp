#include "generator/edit/liveness.h"

#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_map>
#include <utility>

#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/effects.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Locals beyond these count as memory, which is safe.
constexpr size_t kMostFollowed = 256;
using Live = std::bitset<kMostFollowed>;

bool leaves_block(const Stmt& stmt) {
  return std::holds_alternative<Jump>(stmt.node) || std::holds_alternative<Return>(stmt.node);
}

// Walks a function backwards. Each step takes what is live after some code to what is live before it.
class Liveness {
 public:
  Liveness(const Program& program, const Function& function, const HasEffect& has_effect)
      : program_(program), has_effect_(has_effect) {
    for (const auto* variables : {&function.parameters, &function.locals}) {
      for (const Variable& local : *variables) {
        const bool is_plain = local.storage == Storage::kLocal && (local.type.is_scalar() || local.type.is_pointer());
        if (is_plain && numbers_.size() < kMostFollowed) numbers_.emplace(local.name, numbers_.size());
      }
    }
    for_each_expr(program, function.body, [&](const Expr& expr, Use) { forget_aliased_operands(expr); });
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      for (const Expr* place : memory_operands_of(stmt)) {
        if (place->kind == Expr::Kind::kVariable) numbers_.erase(place->name);
      }
    });
  }

  Live live_at_entry(Block& body, bool erases) {
    erases_ = erases;
    Live live;
    step(body, live);
    return live;
  }

  [[nodiscard]] bool is_live(const std::string& name, const Live& live) const {
    const auto found = numbers_.find(name);
    return found != numbers_.end() && live[found->second];
  }
  [[nodiscard]] bool has_erased() const { return has_erased_; }

 private:
  void forget_aliased_operands(const Expr& expr) {
    for (size_t position = 0; position < expr.operands.size(); ++position) {
      const Expr& operand = expr.operands[position];
      if (operand.kind == Expr::Kind::kVariable && use_of(program_, expr, position) == Use::kPlace) {
        numbers_.erase(operand.name);
      }
    }
  }

  void mark(const std::string& name, bool is_live, Live& live) const {
    if (const auto found = numbers_.find(name); found != numbers_.end()) live[found->second] = is_live;
  }

  void read(const Expr& expr, Live& live) const {
    if (expr.kind == Expr::Kind::kVariable) mark(expr.name, true, live);
    for (const Expr& operand : expr.operands) read(operand, live);
  }

  // Whether anything in the block is needed.
  bool step(Block& block, Live& live) {
    if (const auto exit = std::ranges::find_if(block, leaves_block); erases_ && block.end() - exit > 1) {
      erase(block, {static_cast<size_t>(exit - block.begin()) + 1, block.size()});
    }
    bool any_needed = false;
    for (size_t index = block.size(); index-- > 0;) {
      if (step(block[index], live)) {
        any_needed = true;
      } else if (erases_) {
        erase(block, {index, index + 1});
      }
    }
    return any_needed;
  }

  void erase(Block& block, Stretch range) {
    erase_statements(block, range);
    has_erased_ = true;
  }

  bool step(Stmt& stmt, Live& live) {
    const auto step_effect = [&] {
      if (!has_effect_(stmt)) return false;
      for_each_operand(stmt, [&](const Expr& operand, Use) { read(operand, live); });
      return true;
    };
    std::vector<std::string> labels;
    if (erases_ && declared_label(stmt) != nullptr && is_self_contained(stmt, live, labels)) return false;
    return std::visit(Overloaded{
                          [&](Assign& assign) { return step_assign(stmt, assign, live); },
                          [&](Evaluate&) { return step_effect(); },

                          [&](ChildLaunch&) { return step_effect(); },

                          [&](Intrinsic& intrinsic) { return step_intrinsic(intrinsic, live); },
                          [&](If& branch) { return step_if(branch, live); },
                          [&](Loop& loop) { return step_loop(loop, live); },
                          [&](Switch& selection) { return step_switch(selection, live); },
                          [&](Scope& scope) {
                            after_break_[scope.label] = live;
                            return step(scope.body, live);
                          },
                          [&](Jump& jump) {
                            live = (jump.kind == Jump::Kind::kBreak ? after_break_ : after_continue_)[jump.label];
                            return true;
                          },
                          [&](Return& exit) {
                            live.reset();
                            if (exit.value) read(*exit.value, live);
                            return true;
                          },
                      },
                      stmt.node);
  }

  // Code that sets nothing live afterwards and always comes out at its own end, however its jumps depend on it.
  bool is_self_contained(const Stmt& stmt, const Live& live, std::vector<std::string>& labels) const {
    if (const auto* jump = std::get_if<Jump>(&stmt.node)) return std::ranges::count(labels, jump->label) > 0;
    if (const auto* assign = std::get_if<Assign>(&stmt.node)) {
      return is_followed(assign->place) && !is_live(assign->place.name, live) && !value_has_effect(assign->value);
    }
    if (const auto* loop = std::get_if<Loop>(&stmt.node); loop != nullptr && needs_counter(*loop, live)) return false;
    if (const std::string* label = declared_label(stmt)) {
      labels.push_back(*label);
    } else if (!std::holds_alternative<If>(stmt.node)) {
      return false;
    }
    bool is_idle = true;
    for_each_body(stmt, [&](const Block& body) {
      for (const Stmt& inner : body) is_idle = is_idle && is_self_contained(inner, live, labels);
    });
    return is_idle;
  }

  [[nodiscard]] bool needs_counter(const Loop& loop, const Live& live) const {
    return !numbers_.contains(loop.counter) || is_live(loop.counter, live);
  }

  [[nodiscard]] bool is_followed(const Expr& place) const {
    return place.kind == Expr::Kind::kVariable && numbers_.contains(place.name);
  }

  bool step_assign(Stmt& stmt, Assign& assign, Live& live) {
    if (!is_followed(assign.place)) {
      if (!has_effect_(stmt)) return false;
      read(assign.place, live);
      read(assign.value, live);
      return true;
    }
    const bool is_read = is_live(assign.place.name, live);
    if (!is_read && !value_has_effect(assign.value)) return false;
    mark(assign.place.name, false, live);
    read(assign.value, live);
    if (erases_ && !is_read && assign.value.is_call()) {
      stmt = {Evaluate{std::move(assign.value)}};
      has_erased_ = true;
    }
    return true;
  }

  [[nodiscard]] bool value_has_effect(const Expr& value) const {
    return value.is_call() && has_effect_({Evaluate{value}});
  }

  bool step_intrinsic(Intrinsic& intrinsic, Live& live) {
    Stmt rest = {intrinsic};
    std::erase_if(std::get<Intrinsic>(rest.node).results, [&](const Expr& result) { return is_followed(result); });
    const bool is_read = std::ranges::any_of(
        intrinsic.results, [&](const Expr& result) { return is_followed(result) && is_live(result.name, live); });
    if (!is_read && !has_effect_(rest)) return false;
    for (const Expr& result : intrinsic.results) {
      if (is_followed(result)) mark(result.name, false, live);
    }
    for_each_operand(rest, [&](const Expr& operand, Use) { read(operand, live); });
    if (erases_ && !is_read && intrinsic.results.size() == 1 && is_followed(intrinsic.results[0])) {
      intrinsic.results.clear();
      has_erased_ = true;
    }
    return true;
  }

  bool step_if(If& branch, Live& live) {
    Live otherwise = live;
    const bool then_needed = step(branch.then_body, live);
    const bool else_needed = step(branch.else_body, otherwise);
    live |= otherwise;
    if (then_needed || else_needed) read(branch.condition, live);
    return then_needed || else_needed;
  }

  bool step_switch(Switch& selection, Live& live) {
    after_break_[selection.label] = live;
    const bool has_default = std::ranges::any_of(selection.cases, [](const SwitchCase& arm) { return !arm.value; });
    Live entries = has_default ? Live{} : live;
    bool any_needed = false;
    for (size_t arm = selection.cases.size(); arm-- > 0;) {
      any_needed |= step(selection.cases[arm].body, live);
      entries |= live;
    }
    live = entries;
    if (any_needed) read(selection.value, live);
    return any_needed;
  }

  bool step_loop(Loop& loop, Live& live) {
    const Live after = live;
    Live at_test = after;
    mark(loop.counter, true, at_test);
    read(loop.limit, at_test);
    if (loop.condition) read(*loop.condition, at_test);
    if (loop.stride) read(*loop.stride, at_test);

    // Nothing may go until what one trip needs of the last is known in full.
    const bool erases = std::exchange(erases_, false);
    bool any_needed = false;
    for (Live known; known != at_test; at_test |= live) {
      known = at_test;
      any_needed = step_trip(loop, after, at_test, live);
    }
    erases_ = erases;
    if (erases) any_needed = step_trip(loop, after, at_test, live);
    if (!any_needed && !needs_counter(loop, after)) {
      live = after;
      return false;
    }
    if (loop.form == Loop::Form::kFor || loop.form == Loop::Form::kWhile) live = at_test;
    if (loop.side_entry) read(*loop.side_entry, live);
    mark(loop.counter, false, live);
    read(loop.start, live);
    return true;
  }

  // Leaves in `live` what either entry needs.
  bool step_trip(Loop& loop, const Live& after, const Live& at_test, Live& live) {
    after_break_[loop.label] = after;
    after_continue_[loop.label] = at_test;
    live = at_test;
    const bool body_needed = step(loop.body, live);
    const Live at_side_entry = live;
    const bool head_needed = step(loop.head, live);
    live |= at_side_entry;
    return body_needed || head_needed;
  }

  const Program& program_;
  const HasEffect& has_effect_;
  std::unordered_map<std::string, size_t> numbers_;
  std::map<std::string, Live> after_break_;
  std::map<std::string, Live> after_continue_;
  bool erases_ = false;
  bool has_erased_ = false;
};

}  // namespace

bool remove_dead_statements(const Program& program, Function& function, const HasEffect& has_effect) {
  Liveness liveness(program, function, has_effect);
  liveness.live_at_entry(function.body, true);
  return liveness.has_erased();
}

std::vector<Variable> locals_read_unset(const Program& program, Function& function) {
  const HasEffect always = [](const Stmt&) { return true; };
  Liveness liveness(program, function, always);
  const Live live = liveness.live_at_entry(function.body, false);
  std::vector<Variable> unset;
  for (const Variable& local : function.locals) {
    if (local.type.is_scalar() && liveness.is_live(local.name, live)) unset.push_back(local);
  }
  return unset;
}

}  // namespace warpdiff
