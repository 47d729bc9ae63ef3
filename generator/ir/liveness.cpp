#include "generator/ir/liveness.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "generator/ir/layout.h"
#include "generator/ir/points_to.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// One bit for each outermost element or member of a variable. Those from the last bit on share it.
using Parts = uint64_t;
constexpr Parts kAllParts = ~Parts{0};
constexpr size_t kLastPart = 63;
// Calls of a function that are followed into it, one inside the other.
constexpr ptrdiff_t kFollowedRecursion = 2;

// What the outputs still depend on, at one point of the program.
using Needs = std::map<const Variable*, Parts>;

void merge(Needs& needs, const Needs& more) {
  for (const auto& [variable, parts] : more) needs[variable] |= parts;
}

// Where a jump or a return lands.
struct Landing {
  Needs needs;
  size_t live_visits = 0;  // The count there. If it is higher at the jump, the jump skips something live.
};

struct Activation {
  const Function* function;
  bool result_is_needed;
  Landing end;
  std::map<std::string, Landing> breaks = {};
  std::map<std::string, Landing> continues = {};
};

// Walks backwards from the outputs, through each callee at each of its calls.
class OutputReach {
 public:
  explicit OutputReach(const Program& program) : program_(program), points_to_(program) {}

  size_t count() {
    for (const Variable& global : program_.globals) {
      if (is_output(global)) needs_[&global] = kAllParts;
    }
    // A child may run after all of the kernel and after any other child.
    for (Needs known; has_children(program_) && known != needs_;) {
      known = needs_;
      for (const Function& child : program_.functions) {
        if (child.is_child) walk_beside(child);
      }
    }
    walk_function(program_.kernel, false);
    return live_.size();
  }

 private:
  struct Access {
    Parts parts = kAllParts;
    bool is_exact = false;  // It covers those parts whole, in one known variable.
  };

  [[nodiscard]] const Function& function() const { return *calls_.back().function; }
  [[nodiscard]] Landing here() const { return {needs_, live_visits_}; }

  [[nodiscard]] Access access_of(const Expr& place) const {
    const Expr* root = root_variable(place);
    if (root == nullptr || find_variable(program_, function(), root->name)->storage == Storage::kReference) return {};
    if (root == &place) return {kAllParts, true};
    const Expr& whole = place.operands[0];
    if (&whole != root) return {access_of(whole).parts, false};
    size_t part = 0;
    if (place.kind == Expr::Kind::kField) {
      const std::vector<Field>& fields = find_named(program_.records, whole.type.record)->fields;
      part = find_named(fields, place.name) - fields.data();
    } else if (place.kind == Expr::Kind::kIndex && place.operands[1].kind == Expr::Kind::kConstant) {
      part = place.operands[1].bits;
    } else {
      return {};
    }
    return {Parts{1} << std::min(part, kLastPart), part < kLastPart};
  }

  // Whether the write is needed. What it covers is not needed before it.
  bool write(const Expr& place) {
    const Access access = access_of(place);
    bool is_needed = false;
    for (const Variable* holder : points_to_.holders_of(function(), place)) {
      const auto found = needs_.find(holder);
      if (found == needs_.end()) continue;
      is_needed |= (found->second & access.parts) != 0;
      if (access.is_exact && (found->second &= ~access.parts) == 0) needs_.erase(found);
    }
    return is_needed;
  }

  void need_address(const Expr& place) {
    if (place.kind == Expr::Kind::kVariable) return;
    const Expr& whole = place.operands[0];
    whole.type.is_pointer() ? need(whole) : need_address(whole);
    if (place.operands.size() > 1) need(place.operands[1]);
  }

  void need(const Expr& expr) {
    if (expr.is_place()) {
      for (const Variable* holder : points_to_.holders_of(function(), expr)) needs_[holder] |= access_of(expr).parts;
      need_address(expr);
    } else if (expr.kind == Expr::Kind::kAddress) {
      need_address(expr.operands[0]);
    } else if (expr.is_call()) {
      walk_call(expr, true);
    } else {
      for (const Expr& operand : expr.operands) need(operand);
    }
  }

  void walk_function(const Function& callee, bool result_is_needed) {
    calls_.push_back({&callee, result_is_needed, here()});
    walk(callee.body);
    calls_.pop_back();
  }

  // What a child writes stays needed, since it is not known when that happens.
  void walk_beside(const Function& child) {
    const Needs after = needs_;
    walk_function(child, false);
    take_variables_of(child);
    merge(needs_, after);
  }

  Needs take_variables_of(const Function& callee) {
    Needs taken;
    for (const Variable& parameter : callee.parameters) taken.insert(needs_.extract(&parameter));
    for (const Variable& local : callee.locals) taken.insert(needs_.extract(&local));
    return taken;
  }

  void enter(const Function& callee, std::span<const Expr> arguments, bool result_is_needed) {
    if (std::ranges::count(calls_, &callee, &Activation::function) == kFollowedRecursion) return;
    const size_t visits_after = live_visits_;
    const Needs of_outer_call = take_variables_of(callee);
    walk_function(callee, result_is_needed);
    const Needs at_entry = take_variables_of(callee);
    merge(needs_, of_outer_call);
    for (size_t index = 0; index < arguments.size(); ++index) {
      const Variable& parameter = callee.parameters[index];
      if (at_entry.contains(&parameter)) need(arguments[index]);
      if (parameter.storage == Storage::kReference && live_visits_ > visits_after) need_address(arguments[index]);
    }
  }

  bool walk_call(const Expr& call, bool result_is_needed) {
    const Landing after = here();
    Needs before;
    for_each_callee(program_, call, [&](const Function& callee, std::span<const Expr> arguments) {
      needs_ = after.needs;
      enter(callee, arguments, result_is_needed);
      merge(before, needs_);
    });
    needs_ = std::move(before);
    const bool is_live = result_is_needed || live_visits_ > after.live_visits;
    if (is_live && call.kind == Expr::Kind::kCallEither) need(call.operands[0]);
    return is_live;
  }

  void walk(const Block& block) {
    for (const Stmt& stmt : std::views::reverse(block)) {
      if (!std::visit([&](const auto& node) { return is_live(node); }, stmt.node)) continue;
      live_.insert(&stmt);
      ++live_visits_;
    }
  }

  bool is_live(const Assign& assign) {
    const bool is_needed = write(assign.place);
    if (is_needed) need_address(assign.place);
    if (assign.value.is_call()) return walk_call(assign.value, is_needed);
    if (is_needed) need(assign.value);
    return is_needed;
  }

  bool is_live(const Evaluate& evaluate) { return walk_call(evaluate.call, false); }

  bool is_live(const If& branch) {
    const Landing after = here();
    walk(branch.then_body);
    const Needs of_then = std::exchange(needs_, after.needs);
    walk(branch.else_body);
    merge(needs_, of_then);
    if (live_visits_ > after.live_visits) need(branch.condition);
    return live_visits_ > after.live_visits;
  }

  bool is_live(const Loop& loop) {
    const Landing after = here();
    calls_.back().breaks[loop.label] = after;
    Landing previous;
    Needs at_test = needs_;
    Needs at_entry;
    bool was_live = false;
    do {
      was_live = live_visits_ > after.live_visits;
      needs_ = at_test;
      if (was_live) need(loop.limit);
      if (was_live && loop.condition) need(*loop.condition);
      if (was_live && loop.stride) need(*loop.stride);
      at_test = needs_;
      previous = calls_.back().continues[loop.label] = here();
      walk(loop.body);
      at_entry = loop.side_entry ? needs_ : Needs{};
      walk(loop.head);
      merge(at_entry, needs_);
      merge(at_test, needs_);
    } while (at_test != previous.needs || was_live != (live_visits_ > after.live_visits));
    needs_ = loop.form == Loop::Form::kFor || loop.form == Loop::Form::kWhile ? at_test : at_entry;
    if (was_live && loop.side_entry) need(*loop.side_entry);
    needs_.erase(find_named(function().locals, loop.counter));
    if (was_live) need(loop.start);
    return was_live;
  }

  bool is_live(const Switch& selection) {
    const Landing after = here();
    calls_.back().breaks[selection.label] = after;
    const bool has_default = std::ranges::any_of(selection.cases, [](const SwitchCase& arm) { return !arm.value; });
    Needs before = has_default ? Needs{} : needs_;
    for (const SwitchCase& arm : std::views::reverse(selection.cases)) {
      walk(arm.body);
      merge(before, needs_);
    }
    needs_ = std::move(before);
    if (live_visits_ > after.live_visits) need(selection.value);
    return live_visits_ > after.live_visits;
  }

  bool is_live(const Scope& scope) {
    const size_t visits_after = live_visits_;
    calls_.back().breaks[scope.label] = here();
    walk(scope.body);
    return live_visits_ > visits_after;
  }

  bool land(const Landing& landing) {
    needs_ = landing.needs;
    return live_visits_ > landing.live_visits;
  }

  bool is_live(const Jump& jump) {
    return land((jump.kind == Jump::Kind::kBreak ? calls_.back().breaks : calls_.back().continues).at(jump.label));
  }

  bool is_live(const Return& leave) {
    const bool skips_something = land(calls_.back().end);
    const bool gives_result = calls_.back().result_is_needed;
    if (leave.value && leave.value->is_call()) return walk_call(*leave.value, gives_result) || skips_something;
    if (leave.value && gives_result) need(*leave.value);
    return skips_something || gives_result;
  }

  bool is_live(const Intrinsic& intrinsic) {
    const auto is_common = [](const auto& entry) {
      return is_shared(entry.first->storage) || entry.first->storage == Storage::kBuffer;
    };
    bool is_needed = intrinsic.row->effects.orders && std::ranges::any_of(needs_, is_common);
    for (const Expr& result : intrinsic.results) is_needed |= write(result);
    const auto for_each_holder = [&](bool Parameter::*does, const auto& visit) {
      for (size_t position = 0; position < intrinsic.operands.size(); ++position) {
        if (!(intrinsic.row->parameter(position).*does)) continue;
        for (const Variable* holder : points_to_.holders_of(function(), intrinsic.operands[position])) visit(holder);
      }
    };
    for_each_holder(&Parameter::writes, [&](const Variable* holder) { is_needed |= needs_.contains(holder); });
    if (!is_needed) return false;
    for_each_holder(&Parameter::reads, [&](const Variable* holder) { needs_[holder] = kAllParts; });
    for (size_t position = 0; position < intrinsic.operands.size(); ++position) {
      const Expr& operand = intrinsic.operands[position];
      intrinsic.row->parameter(position).kind == Parameter::Kind::kMemory ? need_address(operand) : need(operand);
    }
    return true;
  }

  bool is_live(const ChildLaunch& launch) {
    const Needs after = needs_;
    const bool is_needed = walk_call(launch.call, false);
    merge(needs_, after);
    if (is_needed) need(launch.blocks);
    if (is_needed) need(launch.threads);
    return is_needed;
  }

  const Program& program_;
  PointsTo points_to_;
  Needs needs_;
  std::vector<Activation> calls_;
  std::set<const Stmt*> live_;
  size_t live_visits_ = 0;
};

}  // namespace

size_t count_live_statements(const Program& program) { return OutputReach(program).count(); }

}  // namespace warpdiff
