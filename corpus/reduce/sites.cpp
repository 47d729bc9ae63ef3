#include "corpus/reduce/sites.h"

#include "generator/edit/slots.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void add_values(const Program& program, const Value& value, Use use, std::vector<Value>& values) {
  Expr& expr = *value.expr;
  if (use == Use::kValue) values.push_back(value);
  if (row_of(program, expr) != nullptr) return;
  for (size_t operand = 0; operand < expr.operands.size(); ++operand) {
    const bool is_masked = expr.op != nullptr && expr.op->family() == "and" &&
                           expr.operands[1].kind == Expr::Kind::kConstant && operand == 0;
    const Value inner = {value.position, &expr.operands[operand], value.bounds_loop && !is_masked};
    add_values(program, inner, use_of(program, expr, operand), values);
  }
}

void add_values(const Program& program, const Position& position, std::vector<Value>& values) {
  const Loop* loop = std::get_if<Loop>(&position.stmt().node);
  for_each_operand(position.stmt(), [&](Expr& expr, Use use) {
    const bool bounds_loop = loop != nullptr && (&expr == &loop->start || &expr == &loop->limit ||
                                                 (loop->stride && &expr == &*loop->stride));
    add_values(program, {position, &expr, bounds_loop}, use, values);
  });
}

}  // namespace

std::vector<Value> values_at(const Program& program, const Position& position) {
  std::vector<Value> values;
  add_values(program, position, values);
  return values;
}

std::vector<Value> values_in(const Program& program, Function& function) {
  std::vector<Value> values;
  for (const Position& position : positions_in(function)) add_values(program, position, values);
  return values;
}

std::vector<Value> values_in(Program& program) {
  std::vector<Value> values;
  for (const Position& position : positions_in(program)) add_values(program, position, values);
  return values;
}

std::vector<Value> scalars_among(std::vector<Value> values) {
  std::erase_if(values, [](const Value& value) { return !value.expr->type.is_scalar(); });
  return values;
}

std::vector<Stretch> halvings(size_t count) {
  std::vector<Stretch> ranges;
  if (count > 0) ranges.push_back({0, count});
  for (size_t next = 0; next < ranges.size(); ++next) {
    const auto [begin, end] = ranges[next];
    if (end - begin == 1) continue;
    const size_t middle = (begin + end) / 2;
    ranges.push_back({begin, middle});
    ranges.push_back({middle, end});
  }
  return ranges;
}

}  // namespace warpdiff
