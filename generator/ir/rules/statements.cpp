#include <fmt/ranges.h>

#include <climits>

#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/ir/purity.h"
#include "generator/ir/rules/expressions.h"
#include "generator/ir/walk.h"

namespace warpdiff::rules {
namespace {

constexpr int kMaxUnroll = 1024;

// Such a place is the same before and after a call, so the order of evaluation cannot matter.
bool has_only_constant_indices(const Expr& place) {
  if (place.kind == Expr::Kind::kVariable) return true;
  if (!place.is_place()) return false;
  const bool is_fixed = place.kind == Expr::Kind::kField || place.operands[1].kind == Expr::Kind::kConstant;
  return is_fixed && has_only_constant_indices(place.operands[0]);
}

// Through a pointer or a reference, only the interpreter can tell.
bool may_lie_in(Spaces spaces, const PlaceTraits& traits) {
  if (traits.root == nullptr || traits.root->storage == Storage::kReference) return true;
  const std::optional<Space> space = space_of(traits.root->storage);
  return space && (spaces & only(*space)) != 0;
}

std::string spaces_text(Spaces spaces) {
  constexpr std::array<std::string_view, 4> kNames = {"local", "shared", "global", "constant"};
  std::vector<std::string_view> names;
  for (size_t space = 0; space < kNames.size(); ++space) {
    if ((spaces & only(static_cast<Space>(space))) != 0) names.push_back(kNames[space]);
  }
  return fmt::to_string(fmt::join(names, " or "));
}

class StatementRules {
 public:
  StatementRules(const Program& program, const Function& function, const std::vector<bool>& purity,
                 CheckedPart& position)
      : program_(program),
        function_(function),
        purity_(purity),
        position_(position),
        expressions_(program, function, purity, position) {}

  // Gives the function's purity.
  bool check_function() {
    check_block(function_.body);
    check_policies_stay_hidden();
    for (const auto& [loop, counter] : counters_) {
      position_.statement = loop;
      require(!expressions_.has_escaped(*counter), "the counter '{}' is addressed or bound to a mutable reference",
              counter->name);
    }
    const bool pure = &function_ != &program_.kernel && is_pure(program_, function_, purity_);
    position_.statement = expressions_.assumes_own_purity();
    require(pure || position_.statement == nullptr,
            "'{}' is not pure, so its call must stand alone or be assigned whole to a place with constant indices",
            function_.name);
    return pure;
  }

 private:
  // A loop, switch or scope around the current statement.
  struct Enclosing {
    std::string_view label;
    const Variable* counter = nullptr;  // Only a loop has one.
    bool is_lambda = false;
  };

  void check_block(const Block& block) {
    ++depth_;
    for (const Stmt& stmt : block) {
      position_.statement = &stmt;
      require(depth_ <= kMaxNesting, "statements nest at most {} deep", kMaxNesting);
      const size_t outer = enclosing_.size();
      std::visit([this](const auto& node) { check(node); }, stmt.node);
      for_each_body(stmt, [this](const Block& body) { check_block(body); });
      enclosing_.resize(outer);
    }
    --depth_;
  }

  void enter(const std::string& label, const Variable* counter = nullptr, bool is_lambda = false) {
    if (!label.empty()) {
      check_name(label);
      require(std::ranges::count(enclosing_, label, &Enclosing::label) == 0, "label '{}' hides another", label);
    }
    enclosing_.push_back({label, counter, is_lambda});
  }

  void require_not_counting(const Variable* variable) const {
    if (variable == nullptr) return;
    require(std::ranges::count(enclosing_, variable, &Enclosing::counter) == 0,
            "'{}' is the counter of an enclosing loop", variable->name);
  }

  PlaceTraits check_written(const Expr& place) {
    const PlaceTraits traits = expressions_.check_place(place);
    require(!traits.is_read_only, "the place is read-only");
    require(!place.type.is_array(), "an array cannot be assigned");
    require_not_counting(traits.root);
    return traits;
  }

  void check(const Assign& assign) {
    check_written(assign.place);
    expressions_.check_value(assign.value, assign.place.type, has_only_constant_indices(assign.place));
  }

  void check(const Evaluate& evaluate) { expressions_.check_discarded_call(evaluate.call); }
  void check(const If& branch) { expressions_.check_value(branch.condition, {Scalar::kBool}); }
  void check(const Scope& scope) { enter(scope.label, nullptr, scope.is_lambda); }

  void check(const Loop& loop) {
    const Variable& counter = expressions_.variable_named(loop.counter);
    require(counter.storage == Storage::kLocal && counter.type == Type{Scalar::kI32}, "a counter is an i32 local");
    require_not_counting(&counter);
    counters_.emplace_back(position_.statement, &counter);
    expressions_.check_value(loop.start, {Scalar::kI32});
    expressions_.check_value(loop.limit, {Scalar::kI32});
    if (loop.condition) expressions_.check_value(*loop.condition, {Scalar::kBool});
    if (loop.side_entry) expressions_.check_value(*loop.side_entry, {Scalar::kBool});
    require(loop.step != 0 && loop.step != INT_MIN, "a loop cannot step by {}", loop.step);
    if (loop.stride) expressions_.check_value(*loop.stride, {Scalar::kI32});
    require(!loop.stride || loop.step == 1 || loop.step == -1, "a loop with a stride has a step of 1 or -1");
    const bool is_goto = loop.form == Loop::Form::kGoto;
    require(!loop.unroll || !is_goto, "a goto loop cannot be unrolled");
    const int unroll = loop.unroll.value_or(0);
    require(unroll >= 0 && unroll <= kMaxUnroll, "a loop is unrolled at most {} times", kMaxUnroll);
    require(!loop.side_entry || is_goto, "only a goto loop has a side entry");
    require(loop.side_entry || loop.head.empty(), "a loop without a side entry has no head");
    enter(loop.label, &counter);
  }

  void check(const Switch& selection) {
    expressions_.check_value(selection.value);
    const Type& type = selection.value.type;
    require(type.is_scalar() && is_integer(type.scalar), "a switch is on an integer");
    std::unordered_set<std::optional<Word>> seen;
    for (const SwitchCase& arm : selection.cases) {
      require(seen.insert(arm.value).second, "a switch has {} twice", arm.value ? "a case" : "a default");
      const Word value = arm.value.value_or(0);
      require(truncate(value, type.scalar) == value, "a case does not fit {}", info(type.scalar).name);
    }
    enter(selection.label);
  }

  void check(const Jump& jump) {
    require(!jump.label.empty(), "a jump needs a label");
    const auto target = std::ranges::find(enclosing_, jump.label, &Enclosing::label);
    require(target != enclosing_.end(), "no enclosing label '{}'", jump.label);
    require(std::ranges::none_of(target + 1, enclosing_.end(), &Enclosing::is_lambda), "a jump cannot leave a lambda");
    require(jump.kind == Jump::Kind::kBreak || target->counter != nullptr, "only a loop can be continued");
  }

  void check(const Return& exit) {
    require(std::ranges::none_of(enclosing_, &Enclosing::is_lambda), "a lambda holds no return");
    require(exit.value.has_value() == function_.result.has_value(), "this return {} a value",
            exit.value ? "cannot have" : "needs");
    if (exit.value && function_.result) expressions_.check_value(*exit.value, *function_.result);
  }

  void check_memory(const Expr& place, const Parameter& wanted, const std::string& name) {
    const PlaceTraits traits = wanted.writes ? check_written(place) : expressions_.check_place(place);
    require(traits.is_addressable(), "{} cannot act on a volatile, a bit-field or a union's member", name);
    require(may_lie_in(wanted.spaces, traits), "{} acts on {} memory", name, spaces_text(wanted.spaces));
    const Scalar type = place.type.scalar;
    require(place.type.is_scalar() && (wanted.is_typed ? type == wanted.value.type : is_integer(type)),
            "{} does not take {}", name, type_name(place.type));
    require(!wanted.is_typed || place.kind != Expr::Kind::kByte, "{} does not take a byte of an integer", name);
  }

  [[nodiscard]] bool is_plain_local(const Expr& place) const {
    const Variable* local = place.kind == Expr::Kind::kVariable ? find_named(function_.locals, place.name) : nullptr;
    return local != nullptr && !local->is_volatile;
  }

  void check_policy(const Expr& place) {
    expressions_.check_place(place);
    require(is_plain_local(place) && place.type == Type{Scalar::kU64}, "a policy is kept in a plain u64 local");
    policy_mentions_.insert(&place);
    policies_.insert(place.name);
  }

  void check_policies_stay_hidden() {
    if (policies_.empty()) return;
    for_each_stmt(function_.body, [&](const Stmt& stmt) {
      position_.statement = &stmt;
      for_each_operand(stmt, [&](const Expr& operand, Use use) {
        for_each_subexpr(program_, operand, use, [&](const Expr& expr, Use) {
          require(
              expr.kind != Expr::Kind::kVariable || !policies_.contains(expr.name) || policy_mentions_.contains(&expr),
              "'{}' holds a policy, and can be used for nothing else", expr.name);
        });
      });
    });
  }

  void check_results(const Intrinsic& intrinsic) {
    const IntrinsicRow& row = *intrinsic.row;
    const std::vector<Expr>& results = intrinsic.results;
    require(results.size() == row.results.size() || (results.empty() && row.results.size() == 1),
            "{} gives {} results, not {}", row.name, row.results.size(), results.size());
    for (size_t index = 0; index < results.size(); ++index) {
      const Expr& place = results[index];
      check_written(place);
      require(place.type == Type{row.results[index]}, "result {} of {} is {}, not {}", index + 1, row.name,
              info(row.results[index]).name, type_name(place.type));
      require(has_only_constant_indices(place), "the result of {} goes to a place with constant indices", row.name);
      require(results.size() == 1 || (is_plain_local(place) && std::ranges::count(results, place) == 1),
              "the results of {} go to different plain locals", row.name);
      if (row.gives_policy) check_policy(place);
    }
  }

  void check(const Intrinsic& intrinsic) {
    require(intrinsic.row != nullptr, "an intrinsic has no row");
    const IntrinsicRow& row = *intrinsic.row;
    const size_t count = intrinsic.operands.size();
    if (row.variadic_cuda != nullptr) {
      require(count <= kMaxPrintedValues, "{} takes at most {} values", row.name, kMaxPrintedValues);
      for (const Expr& value : intrinsic.operands) {
        expressions_.check_value(value);
        require(value.type.is_scalar(), "{} takes scalars", row.name);
      }
    } else {
      require(count == row.parameters.size(), "{} takes {} operands, not {}", row.name, row.parameters.size(), count);
    }
    for (size_t index = 0; index < row.parameters.size(); ++index) {
      const Parameter& wanted = row.parameters[index];
      const Expr& operand = intrinsic.operands[index];
      switch (wanted.kind) {
        case Parameter::Kind::kValue: expressions_.check_operand(operand, wanted.value, index, row.name); break;
        case Parameter::Kind::kMemory: check_memory(operand, wanted, row.name); break;
        case Parameter::Kind::kPolicy: check_policy(operand); break;
      }
    }
    check_results(intrinsic);
  }

  void check(const ChildLaunch& launch) {
    expressions_.check_value(launch.blocks, {Scalar::kU32});
    expressions_.check_value(launch.threads, {Scalar::kU32});
    expressions_.check_launched_call(launch.call);
  }

  const Program& program_;
  const Function& function_;
  const std::vector<bool>& purity_;
  CheckedPart& position_;
  ExpressionRules expressions_;
  std::vector<Enclosing> enclosing_;
  std::vector<std::pair<const Stmt*, const Variable*>> counters_;  // Each loop and its counter.
  std::unordered_set<std::string_view> policies_;
  std::unordered_set<const Expr*> policy_mentions_;  // Where an intrinsic takes or gives one.
  int depth_ = 0;
};

}  // namespace

void check_bodies(const Program& program, CheckedPart& position) {
  position.declaration = nullptr;
  std::vector<bool> purity;
  for_each_function(program, [&](const Function& function) {
    const bool pure = StatementRules(program, function, purity, position).check_function();
    purity.push_back(pure);
  });
}

}  // namespace warpdiff::rules
