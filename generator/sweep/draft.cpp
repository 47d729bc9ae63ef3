#include "generator/sweep/draft.h"

#include <algorithm>

#include "generator/gen/aim_inputs.h"
#include "generator/gen/guard.h"

namespace warpdiff {
namespace {

constexpr uint32_t kMostSlots = 7;
// Each block is one set of inputs, and the tables of a whole module must fit in constant memory.
constexpr Shape kUniformShape = {.blocks = 256, .block = {4, 1, 1}};

}  // namespace

Expr Draft::input(Scalar type) {
  const size_t count = bits_of(type) == 32 && is_integer(type) ? kMostSlots : 4;
  Slots& slots = inputs_[type];
  if (slots.places.size() < count) {
    slots.places.push_back(has_uniform_inputs_ ? new_uniform_input(type, slots.places.size())
                                               : new_input(program, type, rng.below(kRowSeeds)));
  }
  return slots.places[slots.taken++ % count];
}

void Draft::use_uniform_inputs() {
  has_uniform_inputs_ = true;
  program.shape = kUniformShape;
}

Expr Draft::new_uniform_input(Scalar type, uint32_t slot) {
  const std::string name = "table_" + std::string(info(type).name);
  if (slot == 0) {
    program.globals.push_back({.name = name,
                               .type = array_of({type}, kUniformShape.blocks + kMostSlots),
                               .storage = Storage::kHostConstant,
                               .fill = {.seed = rng.next()}});
  }
  return element(variable(*find_named(program.globals, name)),
                 binary("add", builtin(Builtin::kBlock), constant(Scalar::kU32, slot)));
}

Program Draft::finish() && {
  aim_inputs(program);
  return std::move(program);
}

Expr Draft::apply(const Op& op, std::vector<Expr> values) {
  if (left_out_.contains(op.family())) return convert(std::move(values.at(0)), op.result);
  for (size_t position = 0; position < values.size(); ++position) {
    const Operand& operand = op.operands[position];
    values[position] = guarded(convert(std::move(values[position]), operand.type), operand, rng, allowed);
  }
  return operation(op, std::move(values));
}

std::vector<Expr> Draft::around(const Socket& socket, const Expr& value, Sides sides,
                                const std::vector<Expr>& earlier) {
  std::vector<Expr> operands;
  const size_t arity = socket.op->operands.size();
  // In a row of three or more, one side may stay an input, or too little would be left to fold.
  const size_t spared = arity > 2 ? rng.below(2 * arity) : arity;
  for (size_t position = 0; position < arity; ++position) {
    const Operand& operand = socket.op->operands[position];
    std::vector<Expr> repeatable;
    std::ranges::copy_if(earlier, std::back_inserter(repeatable),
                         [&](const Expr& expr) { return kind_of(expr.type.scalar) == kind_of(operand.type); });
    if (position == socket.position) {
      operands.push_back(value);
    } else if (operand.domain.literal || (sides == Sides::kConstant && position != spared)) {
      operands.push_back(constant_for(operand, rng));
    } else if (sides == Sides::kRepeated && position != spared && !repeatable.empty()) {
      operands.push_back(rng.pick(repeatable));
    } else {
      operands.push_back(input(operand.type));
    }
  }
  return operands;
}

Expr Draft::new_local(std::string_view prefix, Scalar type) {
  std::vector<Variable>& locals = program.kernel.locals;
  locals.push_back({.name = std::string(prefix) + std::to_string(locals.size()), .type = {type}});
  return variable(locals.back());
}

Expr Draft::local_holding(Expr value) {
  Expr local = new_local("v", value.type.scalar);
  add({Assign{local, std::move(value)}});
  return local;
}

Loop Draft::counted_loop(const Expr& counter, const std::function<Expr()>& run_time) {
  const auto small = [&] {
    const Scalar type = Scalar::kI32;
    return rng.percent(50) ? constant(type, rng.between(-2, 9)) : binary("and", run_time(), constant(type, 7));
  };
  Loop loop = {.label = "loop_" + counter.name, .counter = counter.name};
  loop.form = rng.pick({Loop::Form::kFor, Loop::Form::kFor, Loop::Form::kDo});
  loop.step = rng.pick({1, 1, 1, 2, 3, -1, -2});
  loop.start = loop.step > 0 && rng.percent(60) ? constant(Scalar::kI32, 0) : small();
  loop.limit = local_holding(small());
  if (allowed.has(Feature::kUnroll) && rng.percent(25)) loop.unroll = 1;
  return loop;
}

}  // namespace warpdiff
