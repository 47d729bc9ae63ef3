#include <climits>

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
bool may_be_shared_or_global(const PlaceTraits& traits) {
  return traits.root == nullptr || traits.root->storage != Storage::kLocal;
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

  void check(const Barrier& barrier) {
    if (barrier.warp_mask) expressions_.check_value(*barrier.warp_mask, {Scalar::kU32});
  }

  void check(const Atomic& atomic) {
    require(atomic.op != nullptr, "an atomic has no operation");
    const AtomicOp& op = *atomic.op;
    const PlaceTraits traits = check_written(atomic.place);
    require(traits.is_addressable(), "an atomic cannot act on a volatile, a bit-field or a union's member");
    require(may_be_shared_or_global(traits), "an atomic acts on shared or global memory");
    const Type& type = atomic.place.type;
    require(type.is_scalar() && std::ranges::count(op.types, type.scalar) > 0, "atomic {} does not take {}", op.name,
            type_name(type));
    require(std::ssize(atomic.operands) == op.operand_count, "atomic {} takes {} operands", op.name, op.operand_count);
    for (const Expr& operand : atomic.operands) expressions_.check_value(operand, type);
    if (!atomic.result) return;
    check_written(*atomic.result);
    require(atomic.result->kind == Expr::Kind::kVariable && atomic.result->type == type,
            "an atomic's result goes to a variable of its type");
  }

  void check(const ChildLaunch& launch) {
    expressions_.check_value(launch.blocks, {Scalar::kU32});
    expressions_.check_value(launch.threads, {Scalar::kU32});
    expressions_.check_launched_call(launch.call);
  }

  void check(const Print& print) {
    require(print.values.size() <= kMaxPrintedValues, "printf takes at most {} values", kMaxPrintedValues);
    for (const Expr& value : print.values) {
      expressions_.check_value(value);
      require(value.type.is_scalar(), "printf takes scalars");
    }
  }

  const Program& program_;
  const Function& function_;
  const std::vector<bool>& purity_;
  CheckedPart& position_;
  ExpressionRules expressions_;
  std::vector<Enclosing> enclosing_;
  std::vector<std::pair<const Stmt*, const Variable*>> counters_;  // Each loop and its counter.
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
