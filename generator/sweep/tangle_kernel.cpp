// Writes a few variables again and again under nested branches and loops. What is known of each then differs by path.
#include <algorithm>
#include <map>

#include "generator/gen/guard.h"
#include "generator/ops/rows.h"
#include "generator/sweep/chain.h"
#include "generator/sweep/sweep.h"

namespace warpdiff {
namespace {

constexpr uint64_t kTangleStream = 0x7a61;  // Keeps these draws apart from those of other kernels of the same index.
constexpr uint32_t kTangleBlocks = 8;       // The interpreter runs every loop for every thread.
constexpr int kDeepestNest = 3;

// Each tangle keeps to a few families and constants, so that they meet each other and themselves.
class Tangle {
 public:
  Tangle(Draft& draft, const Vocabulary& vocabulary)
      : draft_(draft), rng_(draft.rng), vocabulary_(vocabulary), is_uniform_(rng_.percent(6)) {}

  void add() && {
    const Scalar main = some_type();
    const int rare_percent = rng_.pick({0, 30, 50, 75});
    for (int count = rng_.between(2, 4); count > 0; --count) {
      const Scalar type = rng_.percent(25) ? some_type() : with_either_sign(main);
      variables_.push_back(draft_.local_holding(first_value(type)));
      unread_[variables_.back().name] = 0;
    }
    for (int count = rng_.between(2, 6); count > 0; --count) {
      const Scalar type = rng_.pick(variables_).type.scalar;
      families_.push_back(&some_family(type, rng_.percent(rare_percent)));
    }
    for (Stmt& stmt : block(rng_.between(5, 14), 0)) draft_.add(std::move(stmt));
    draft_.add(assignment(0));
    for (const Expr& variable : variables_) {
      if (unread_.contains(variable.name)) draft_.store(variable);
    }
  }

 private:
  Scalar some_type() {
    using enum Scalar;
    const Scalar type =
        rng_.percent(40) ? kU32 : rng_.pick({kU64, kU64, kU64, kU16, kU16, kU16, kU8, kF32, kF32, kF64});
    return with_either_sign(vocabulary_.contains(type) ? type : kU32);
  }

  Scalar with_either_sign(Scalar type) {
    return is_integer(type) ? ops::integer_type(bits_of(type), rng_.percent(50)) : type;
  }

  const Family& some_family(Scalar type, bool is_rare) {
    const std::vector<Family>& families = vocabulary_.at(kind_of(type));
    const auto weight_of = [&](const Family& family) {
      const int weight = family.first().weight;
      return family.is_everyday() == is_rare ? 0 : is_rare ? weight * weight : weight;
    };
    if (std::ranges::none_of(families, weight_of)) is_rare = false;
    return rng_.weighted(families, weight_of);
  }

  Expr run_time_value(Scalar type) {
    if (!is_uniform_) return rng_.percent(12) ? convert(builtin(Builtin::kThread), type) : draft_.input(type);
    const Expr block = binary("sub", builtin(Builtin::kBlock), constant(Scalar::kU32, rng_.below(kTangleBlocks)));
    return convert(binary("mul", block, constant(Scalar::kU32, rng_.percent(50) ? 1 : rng_.next())), type);
  }

  Expr first_value(Scalar type) { return rng_.percent(35) ? some_constant({type}) : run_time_value(type); }

  Expr some_constant(const Operand& operand) {
    if (!is_integer(operand.type) || operand.small_limit > 0 || operand.domain.literal)
      return constant_for(operand, rng_);
    if (!constants_.empty() && rng_.percent(35)) return constant(operand.type, rng_.pick(constants_));
    Expr fresh = rng_.percent(40) ? constant(operand.type, rng_.between(-1, 4)) : constant_for(operand, rng_);
    constants_.push_back(fresh.bits);
    return fresh;
  }

  Expr read(const Expr& variable) {
    unread_.erase(variable.name);
    return variable;
  }

  // Seldom the same as `beside`, since most operations on one value twice fold away.
  Expr some_variable(const Expr& beside = {}) {
    if (!counters_.empty() && rng_.percent(10)) return rng_.pick(counters_);
    return read(rng_.weighted(variables_, [&](const Expr& variable) {
      return variable == beside ? 1 : unread_.contains(variable.name) ? 16 : 6;
    }));
  }

  Expr side(const Operand& operand, const Expr& beside) {
    if (operand.type == Scalar::kBool) return condition();
    const bool likes_constants = operand.small_limit > 0 || operand.domain.kind == Domain::Kind::kDivisor;
    if (operand.domain.literal || rng_.percent(likes_constants ? 75 : 40)) return some_constant(operand);
    return rng_.percent(10) ? run_time_value(operand.type) : some_variable(beside);
  }

  Expr condition() {
    const Expr left = rng_.percent(15) ? run_time_value(Scalar::kU32) : some_variable();
    const Scalar type = rng_.percent(25) ? with_either_sign(left.type.scalar) : left.type.scalar;
    const Op& comparison = op_for(rng_.pick(ops::kComparisons).name, type);
    return draft_.apply(comparison, {left, side({type}, left)});
  }

  Expr operation_on(const Expr& value) {
    const Socket socket = rng_.pick(families_)->socket_for(value.type.scalar, rng_);
    std::vector<Expr> operands;
    for (const Operand& operand : socket.op->operands) {
      operands.push_back(operands.size() == socket.position ? value : side(operand, value));
    }
    return draft_.apply(*socket.op, std::move(operands));
  }

  Stmt assignment(int depth) {
    const Expr target = rng_.pick(variables_);
    const auto earlier = unread_.find(target.name);
    Expr value;
    // Otherwise the earlier write would be dead.
    if (earlier != unread_.end() && earlier->second >= depth) {
      value = operation_on(target);
    } else if (rng_.percent(18)) {
      value = some_constant({target.type.scalar});
    } else {
      value = some_variable();
      if (value == target || rng_.percent(92)) value = operation_on(value);
    }
    unread_[target.name] = depth;
    return {Assign{target, convert(std::move(value), target.type.scalar)}};
  }

  Stmt branch(int statements, int depth) {
    If branch = {.condition = condition()};
    const int in_else = rng_.percent(50) ? rng_.between(0, statements) : 0;
    std::map<std::string, int> unread_in_other_arm = unread_;
    branch.then_body = block(statements - in_else, depth + 1);
    if (!open_loops_.empty() && rng_.percent(20)) {
      const Jump::Kind kind = rng_.pick({Jump::Kind::kBreak, Jump::Kind::kContinue});
      branch.then_body.push_back({Jump{kind, open_loops_.back()}});
    }
    if (in_else == 0) return {std::move(branch)};
    std::swap(unread_, unread_in_other_arm);
    branch.else_body = block(in_else, depth + 1);
    std::erase_if(unread_in_other_arm, [&](const auto& write) { return write.second <= depth; });
    unread_.merge(unread_in_other_arm);
    return {std::move(branch)};
  }

  Stmt loop(int statements, int depth) {
    const Expr counter = draft_.new_local("n", Scalar::kI32);
    Loop loop = draft_.counted_loop(counter, [&] { return run_time_value(Scalar::kI32); });
    open_loops_.push_back(loop.label);
    counters_.push_back(counter);
    loop.body = block(statements, depth + 1);
    open_loops_.pop_back();
    // It would have no value on the paths that go round the loop.
    if (depth > 0) counters_.pop_back();
    return {std::move(loop)};
  }

  Block block(int statements, int depth) {
    Block body;
    while (statements > 0) {
      const bool may_nest = depth < kDeepestNest;
      const bool loops = may_nest && open_loops_.size() < 2 && draft_.allowed.has(Feature::kLoops) && rng_.percent(14);
      const bool branches = may_nest && draft_.allowed.has(Feature::kBranches) && rng_.percent(30);
      const int inside =
          loops || branches ? rng_.between(loops && rng_.percent(40) ? 0 : 1, std::min(statements, 5)) : 0;
      body.push_back(loops ? loop(inside, depth) : branches ? branch(inside, depth) : assignment(depth));
      statements -= std::max(inside, 1);
    }
    return body;
  }

  Draft& draft_;
  Rng& rng_;
  const Vocabulary& vocabulary_;
  bool is_uniform_;  // Its values are the same in all of a block's threads, so ptxas may use other instructions.
  std::vector<Expr> variables_;
  std::map<std::string, int> unread_;  // Variables whose last write nothing has read yet, and how deep that write is.
  std::vector<const Family*> families_;
  std::vector<Word> constants_;
  std::vector<Expr> counters_;
  std::vector<std::string> open_loops_;
};

}  // namespace

Program tangle_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out) {
  Draft draft(combine(kTangleStream, index), options.allowed, left_out);
  draft.program.shape.blocks = kTangleBlocks;
  const Vocabulary vocabulary = vocabulary_for(options);
  for (uint64_t tangle = 0; tangle < kTanglesInKernel; ++tangle) Tangle(draft, vocabulary).add();
  return std::move(draft).finish();
}

}  // namespace warpdiff
