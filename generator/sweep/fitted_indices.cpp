#include "generator/sweep/fitted_indices.h"

#include <algorithm>

#include "generator/ir/build.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

constexpr int kTableSize = 512;
constexpr uint32_t kFits = 4;  // Sets of inputs for one test, among which the threads choose.
constexpr int kMostTrips = 5;
constexpr int kDrawsOfInputs = 60;

// The values of a test's inputs and of its loop's counter.
using Bindings = std::map<std::string, Word>;

std::optional<Word> value_with(const Expr& expr, const Bindings& bindings) {
  if (expr.kind == Expr::Kind::kConstant) return expr.bits;
  if (expr.kind == Expr::Kind::kVariable) return bindings.at(expr.name);
  Operands words = {};
  for (size_t position = 0; position < expr.operands.size(); ++position) {
    const Operand& operand = expr.op->operands[position];
    const std::optional<Word> word = value_with(expr.operands[position], bindings);
    if (!word || !contains(operand.domain, operand.type, *word)) return std::nullopt;
    words[position] = *word;
  }
  return expr.op->evaluate(words);
}

class IndexTest {
 public:
  explicit IndexTest(Draft& draft) : draft_(draft), rng_(draft.rng) {
    for (int count = rng_.between(1, 2); count > 0; --count) inputs_.push_back(draft.new_local("x", some_type()));
    if (draft.allowed.has(Feature::kLoops) && rng_.percent(30)) counter_ = draft.new_local("n", Scalar::kI32);
  }

  void add() && {
    while (fits_.empty()) {
      draw_indices();
      for (int draw = 0; draw < kDrawsOfInputs && fits_.size() < kFits; ++draw) try_inputs();
    }
    for (const Expr& input : inputs_) draft_.add({Assign{input, fitted_value_of(input)}});
    const Expr base = table();
    const Scalar type = base.type.scalar;
    Expr sum = element(base, indices_.front());
    for (const Expr& index : std::span(indices_).subspan(1)) sum = binary("sub", std::move(sum), element(base, index));
    if (!counter_) return draft_.store(std::move(sum));
    const Expr total = draft_.local_holding(constant(type, 0));
    Loop loop = {.label = "loop_" + counter_->name, .counter = counter_->name, .start = constant(Scalar::kI32, 0)};
    loop.limit =
        rng_.percent(30)
            ? constant(Scalar::kI32, kMostTrips)
            : draft_.local_holding(binary("and", draft_.input(Scalar::kI32), constant(Scalar::kI32, kMostTrips)));
    if (draft_.allowed.has(Feature::kUnroll) && rng_.percent(40)) loop.unroll = 1;
    loop.body = {{Assign{total, binary("add", total, std::move(sum))}}};
    draft_.add({std::move(loop)});
    draft_.store(total);
  }

 private:
  Scalar some_type() {
    using enum Scalar;
    const Scalar type =
        rng_.percent(55) ? rng_.pick({kI32, kU32}) : rng_.pick({kI64, kU64, kI64, kU64, kI16, kU16, kI8, kU8});
    return draft_.allowed.has_all(features_of(op_for("add", type))) ? type : kI32;
  }

  // Close to a multiple of a power of two at which some type wraps, or a scaled index does.
  Word near_a_wrap() {
    const Word multiple = rng_.pick({-1, 1, 1, 2, 3});
    const Word wrap = rng_.percent(35) ? 0 : multiple << rng_.pick({7, 15, 29, 30, 31, 31, 32, 63});
    return wrap + rng_.between(-12, 12);
  }

  Expr term(Scalar type) {
    if (inputs_.size() > 1 && rng_.percent(40)) return convert(inputs_.back(), type);
    return constant(type, rng_.percent(70) ? rng_.between(-9, 20) : near_a_wrap());
  }

  // A plain signed operator, if the type has one, lets the compiler assume that it does not overflow.
  Expr combined(const std::string& family, Expr left, Expr right) {
    const Op* plain = find_op(ops::join({family, "_nsw.", info(left.type.scalar).name}));
    if (plain != nullptr && rng_.percent(50)) return operation(*plain, {std::move(left), std::move(right)});
    return binary(family, std::move(left), std::move(right));
  }

  Expr step(Expr value) {
    const Scalar type = value.type.scalar;
    const uint32_t form = rng_.below(100);
    if (form < 25) return convert(std::move(value), some_type());
    if (form < 35) return combined("mul", std::move(value), constant(type, rng_.pick({2, 3, 4, 5, -1, -2})));
    if (form < 45) {
      const char* shift = rng_.pick({"shl", "shl", "shr"});
      return binary(shift, std::move(value), constant(Scalar::kU32, rng_.between(1, 3)));
    }
    if (form < 53) return combined("sub", term(type), std::move(value));
    const char* family = rng_.pick({"add", "add", "add", "add", "sub", "or", "xor"});
    return combined(family, std::move(value), term(type));
  }

  // They share most of their steps, so that a compiler may derive one address from another.
  void draw_indices() {
    Expr common = inputs_.front();
    if (rng_.percent(40)) common = step(std::move(common));
    if (counter_) {
      Expr trip = convert(*counter_, common.type.scalar);
      if (rng_.percent(30)) trip = step(std::move(trip));
      const Scalar type = trip.type.scalar;
      common = combined(rng_.pick({"add", "add", "sub"}), convert(std::move(common), type), std::move(trip));
    }
    indices_.assign(rng_.pick({1, 2, 2, 3}), common);
    for (Expr& index : indices_) {
      const Scalar type = index.type.scalar;
      if (rng_.percent(70)) index = combined("add", std::move(index), constant(type, rng_.between(-4, 4)));
    }
    for (int steps = rng_.between(0, 3); steps > 0; --steps) {
      const Rng same = rng_;
      for (Expr& index : indices_) {
        rng_ = same;
        index = step(std::move(index));
      }
    }
    // As through a pointer to the middle, for which an index may be negative.
    if (!draft_.allowed.has(Feature::kInt64) || rng_.percent(50)) return;
    for (Expr& index : indices_) {
      index = binary("add", convert(std::move(index), Scalar::kI64), constant(Scalar::kI64, kTableSize / 2));
    }
  }

  void try_inputs() {
    Bindings bindings;
    for (const Expr& input : inputs_) bindings[input.name] = truncate(near_a_wrap(), input.type.scalar);
    const auto is_in_table = [&](const Expr& index) {
      const std::optional<Word> word = value_with(index, bindings);
      return word && static_cast<Word>(to_integer(*word, index.type.scalar)) < kTableSize;
    };
    for (int trip = 0; trip < (counter_ ? kMostTrips : 1); ++trip) {
      if (counter_) bindings[counter_->name] = trip;
      if (!std::ranges::all_of(indices_, is_in_table)) return;
    }
    fits_.push_back(std::move(bindings));
  }

  Variable& array_named(const std::string& name, Scalar type, Storage storage) {
    std::vector<Variable>& globals = draft_.program.globals;
    if (Variable* found = find_named(globals, name)) return *found;
    return globals.emplace_back(Variable{.name = name,
                                         .type = array_of({type}, kTableSize),
                                         .storage = storage,
                                         .is_const = storage == Storage::kBuffer});
  }

  Expr fitted_value_of(const Expr& input) {
    const Scalar type = input.type.scalar;
    const bool is_uniform = draft_.has_uniform_inputs();
    Variable& values = array_named(ops::join({"fits_", info(type).name}), type,
                                   is_uniform ? Storage::kHostConstant : Storage::kBuffer);
    const size_t first = values.fill.values.size();
    for (size_t fit = 0; fit < kFits; ++fit) values.fill.values.push_back(fits_[fit % fits_.size()].at(input.name));
    values.type.extents = {static_cast<uint32_t>(first + kFits)};
    const Expr fit =
        binary("and", builtin(is_uniform ? Builtin::kBlock : Builtin::kThread), constant(Scalar::kU32, kFits - 1));
    return element(variable(values), binary("add", fit, constant(Scalar::kU32, first)));
  }

  Expr shared_table() {
    const std::string name = "shared_table";
    const bool is_filled = find_named(draft_.program.globals, name) != nullptr;
    Expr table = variable(array_named(name, Scalar::kU32, Storage::kShared));
    if (is_filled) return table;
    for (uint32_t first = 0; first < kTableSize; first += draft_.program.shape.block_size()) {
      const Expr index = binary("add", builtin(Builtin::kThread), constant(Scalar::kU32, first));
      draft_.add({Assign{element(table, index), draft_.input(Scalar::kU32)}});
    }
    draft_.add({Intrinsic{&intrinsic_named("@syncthreads")}});
    return table;
  }

  Expr table() {
    if (draft_.allowed.has(Feature::kShared) && !draft_.has_uniform_inputs() && rng_.percent(20)) return shared_table();
    const bool is_constant = draft_.allowed.has(Feature::kTables) && rng_.percent(25);
    const Scalar type = kind_of(some_type());
    Variable& table = array_named(ops::join({is_constant ? "constants_" : "data_", info(type).name}), type,
                                  is_constant ? Storage::kHostConstant : Storage::kBuffer);
    table.fill.seed = 1;
    return variable(table);
  }

  Draft& draft_;
  Rng& rng_;
  std::vector<Expr> inputs_;
  std::optional<Expr> counter_;
  std::vector<Expr> indices_;
  std::vector<Bindings> fits_;
};

}  // namespace

void add_fitted_indices(Draft& draft) { IndexTest(draft).add(); }

}  // namespace warpdiff
