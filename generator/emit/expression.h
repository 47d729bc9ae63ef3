#pragma once

#include <span>
#include <string>

#include "generator/emit/emit.h"
#include "generator/ir/place.h"

namespace warpdiff::emitter {

// How loosely an expression may hold together, or does.
enum class Binding : uint8_t { kPostfix, kUnary, kLoose };

struct Code {
  std::string text;
  Binding binding = Binding::kPostfix;
};

// In parentheses if it is looser than `allowed`.
std::string fit(Code code, Binding allowed);

// The thread's number in its block.
Code thread_in_block(const Shape& shape);
Code block_size(const Shape& shape);

// Writes the expressions of one function.
class ExpressionWriter {
 public:
  ExpressionWriter(const Program& program, const Function& function, ModuleSlot slot);

  // Of exactly the expression's type.
  [[nodiscard]] Code value(const Expr& expr) const;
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
  [[nodiscard]] Code cast(const Type& type, Code code) const;
  [[nodiscard]] Code application(const Expr& expr) const;
  [[nodiscard]] Code builtin(const Expr& expr) const;
  [[nodiscard]] Code element(const Expr& expr) const;
  [[nodiscard]] Code field(const Expr& expr) const;
  [[nodiscard]] Code byte(const Expr& expr) const;
  [[nodiscard]] Code call(const Expr& expr) const;
  [[nodiscard]] std::string argument(const Expr& expr, const Variable& parameter) const;
  [[nodiscard]] Code substitute(std::string_view pattern, std::span<const Expr> operands) const;

  const Program& program_;
  const Function& function_;
  ModuleSlot slot_;
  VariableTable variables_;
};

}  // namespace warpdiff::emitter
