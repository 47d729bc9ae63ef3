#include <algorithm>
#include <set>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/queries.h"
#include "generator/edit/slots.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Moves the operations, inputs and plain locals of one function from one type to another, with conversions wherever
// something must keep its type.
class Retyping {
 public:
  Retyping(Program& program, Function& function, Scalar from, Scalar to)
      : program_(program), function_(function), from_(from), to_(to) {}

  void run() {
    for (const Variable& local : function_.locals) {
      if (local.type == Type{from_}) locals_.insert(local.name);
    }
    for_each_stmt(function_.body, [&](const Stmt& stmt) {
      if (const auto* loop = std::get_if<Loop>(&stmt.node)) locals_.erase(loop->counter);
      for (const Expr* result : results_of(stmt)) {
        if (std::holds_alternative<Intrinsic>(stmt.node)) locals_.erase(result->name);
      }
    });
    for (const std::string& name : locals_) find_named(function_.locals, name)->type = {to_};
    for_each_stmt(function_.body, [&](Stmt& stmt) { change(stmt); });
  }

 private:
  void change(Stmt& stmt) {
    auto* assign = std::get_if<Assign>(&stmt.node);
    if (assign == nullptr || !assign->place.type.is_scalar()) {
      for_each_operand(stmt, [&](Expr& operand, Use) { change_inside(operand); });
    } else if (row_of(program_, assign->place) != nullptr) {
      // Its conversions only made the value fit the output.
      const Expr* value = &assign->value;
      while (is_conversion(*value) && bits_of(value->operands[0].type.scalar) <= bits_of(value->type.scalar)) {
        value = value->operands.data();
      }
      stmt = store_to_new_output(program_, changed(*value));
    } else {
      assign->place = changed(assign->place);
      assign->value = convert(changed(assign->value), assign->place.type.scalar);
    }
  }

  void change_inside(Expr& expr) {
    const Type type = expr.type;
    expr = changed(expr);
    if (type.is_scalar()) expr = convert(std::move(expr), type.scalar);
  }

  [[nodiscard]] Scalar changed(Scalar type) const { return type == from_ ? to_ : type; }

  [[nodiscard]] const Op& changed(const Op& op) const {
    const std::string suffix = "." + std::string(info(from_).name);
    if (!op.name.ends_with(suffix)) return op;
    const Op* other = find_op(op.name.substr(0, op.name.size() - suffix.size() + 1) + std::string(info(to_).name));
    return other != nullptr && other->operands.size() == op.operands.size() ? *other : op;
  }

  Expr changed(Expr expr) {
    const Scalar type = expr.type.scalar;
    if (expr.kind == Expr::Kind::kVariable && locals_.contains(expr.name)) expr.type = {to_};
    if (is_input(program_, expr)) return type == from_ ? inputs_.input_for(program_, expr, to_) : expr;
    if (is_conversion(expr)) return convert(changed(expr.operands[0]), changed(type));
    if (expr.kind == Expr::Kind::kApply) return changed_operation(expr);
    if (expr.kind == Expr::Kind::kChoose && expr.type.is_scalar()) {
      change_inside(expr.operands[0]);
      for (const size_t arm : {1, 2}) expr.operands[arm] = convert(changed(expr.operands[arm]), changed(type));
      expr.type = {changed(type)};
      return expr;
    }
    for (Expr& operand : expr.operands) change_inside(operand);
    return expr;
  }

  Expr changed_operation(const Expr& expr) {
    const Op& op = changed(*expr.op);
    std::vector<Expr> operands;
    for (size_t position = 0; position < op.operands.size(); ++position) {
      Expr& operand = operands.emplace_back(convert(changed(expr.operands[position]), op.operands[position].type));
      fit_count(operand, op.operands[position].domain);
    }
    return operation(op, std::move(operands));
  }

  // A shift count, or the mask that guards it, narrows with its type.
  static void fit_count(Expr& operand, const Domain& domain) {
    if (domain.kind != Domain::Kind::kRange || domain.low != 0) return;
    Expr& count = operand.op != nullptr && operand.op->family() == "and" ? operand.operands[1] : operand;
    if (count.kind == Expr::Kind::kConstant && !contains(domain, count.type.scalar, count.bits)) {
      count.bits &= static_cast<Word>(domain.high);
    }
  }

  Program& program_;
  Function& function_;
  Scalar from_;
  Scalar to_;
  std::set<std::string> locals_;
  StandIns inputs_;
};

std::vector<Scalar> plainer_than(Scalar type) {
  if (type == Scalar::kU32 || type == Scalar::kBool) return {};
  if (type == Scalar::kF64) return {Scalar::kU32, Scalar::kF32};
  if (type == Scalar::kI64) return {Scalar::kU32, Scalar::kI32, Scalar::kU64};
  if (type == Scalar::kI16) return {Scalar::kU32, Scalar::kI32, Scalar::kU16};
  if (type == Scalar::kI8) return {Scalar::kU32, Scalar::kI32, Scalar::kU8};
  return {Scalar::kU32};
}

}  // namespace

// Makes all of a function's values of one type 32-bit, unsigned or both.
void retype(Program& program, Sites& sites) {
  for_each_function(program, [&](Function& function) {
    std::set<Scalar> types;
    for (const Value& value : scalars_among(values_in(program, function))) types.insert(value.expr->type.scalar);
    for (const Scalar from : types) {
      for (const Scalar to : plainer_than(from)) {
        if (sites.next_is_chosen()) Retyping(program, function, from, to).run();
      }
    }
  });
}

}  // namespace warpdiff
