#pragma once

#include <span>
#include <string>

#include "generator/emit/emit.h"
#include "generator/emit/row_pattern.h"
#include "generator/ir/place.h"

namespace warpdiff::emitter {

// The thread's number in its block.
Code thread_in_block(const Shape& shape);
Code block_size(const Shape& shape);

// Whether that operand of an operation needs no canonical NaNs, so that the compiler sees the two instructions
// together.
bool may_keep_nans(const Expr& expr, size_t position);

// Writes the expressions of one function.
class ExpressionWriter {
 public:
  ExpressionWriter(const Program& program, const Function& function, ModuleSlot slot);

  // Of exactly the expression's type.
  [[nodiscard]] Code value(const Expr& expr) const;
  // For where C++ converts to the expression's type by itself: an assignment, a result or an argument.
  [[nodiscard]] Code assigned(const Expr& expr) const;
  // Likewise, where it tests a bool.
  [[nodiscard]] Code condition(const Expr& expr) const;
  // A place stays one.
  [[nodiscard]] Code code(const Expr& expr) const;
  [[nodiscard]] Code address(const Expr& place) const;
  // Of a direct call, with their parentheses.
  [[nodiscard]] std::string arguments(const std::string& callee, std::span<const Expr> operands) const;
  // Without the place of a lone result.
  [[nodiscard]] std::string intrinsic(const Intrinsic& intrinsic) const;
  // As `value`, and never volatile.
  [[nodiscard]] Code operand(const Expr& expr) const;
  [[nodiscard]] std::string name_of(const Variable& variable) const;
  [[nodiscard]] const VariableTable& variables() const { return variables_; }
  [[nodiscard]] const Variable& variable(std::string_view name) const { return *variables_.at(name); }

 private:
  // An integer without its outermost casts. It has the same bits as far as the integer's type reaches.
  struct Uncast {
    Code code;
    std::optional<Scalar> type;  // If it is known.
  };

  [[nodiscard]] Uncast uncast(const Expr& expr) const;
  // Without those that a cast to `type` makes needless.
  [[nodiscard]] Uncast uncast_for(Scalar type, const Expr& expr) const;
  [[nodiscard]] Code cast_to(Scalar type, const Expr& expr) const;
  // An index or a shift's count, whose type does not matter.
  [[nodiscard]] Code count(const Expr& expr) const;
  [[nodiscard]] Code row_operand(const Expr& application, size_t position) const;
  [[nodiscard]] Code row_code(std::string_view pattern, const Expr& application) const;

  [[nodiscard]] Code cast(const Type& type, Code code) const;
  [[nodiscard]] Code application(const Expr& expr) const;
  [[nodiscard]] Code builtin(const Expr& expr) const;
  [[nodiscard]] Code element(const Expr& expr) const;
  [[nodiscard]] Code field(const Expr& expr) const;
  [[nodiscard]] Code byte(const Expr& expr) const;
  [[nodiscard]] Code call(const Expr& expr) const;
  [[nodiscard]] std::string argument(const Expr& expr, const Variable& parameter) const;
  [[nodiscard]] Code operand_as(const Expr& expr, std::optional<Scalar> cast) const;

  const Program& program_;
  const Function& function_;
  ModuleSlot slot_;
  VariableTable variables_;
};

}  // namespace warpdiff::emitter
