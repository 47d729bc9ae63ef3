#pragma once

#include <unordered_set>

#include "generator/ir/place.h"
#include "generator/ir/rules/rules.h"

namespace warpdiff::rules {

// Checks the expressions of one function, and gathers what only the whole function can settle.
class ExpressionRules {
 public:
  // `purity` has an answer for each function before this one.
  ExpressionRules(const Program& program, const Function& function, const std::vector<bool>& purity,
                  const CheckedPart& position);

  // `may_have_effects` allows an impure call at the top.
  void check_value(const Expr& expr, bool may_have_effects = false);
  void check_value(const Expr& expr, const Type& wanted, bool may_have_effects = false);
  void check_operand(const Expr& operand, const Operand& wanted, size_t index, std::string_view of);
  PlaceTraits check_place(const Expr& expr);
  void check_discarded_call(const Expr& expr);
  void check_launched_call(const Expr& expr);

  [[nodiscard]] const Variable& variable_named(const std::string& name) const;
  [[nodiscard]] bool has_escaped(const Variable& variable) const { return escaped_.contains(&variable); }
  // A statement that is valid only if this function is pure, or null.
  [[nodiscard]] const Stmt* assumes_own_purity() const { return assumes_own_purity_; }

 private:
  void check(const Expr& expr, bool may_have_effects);
  Type type_of(const Expr& expr, bool may_have_effects);
  void check_index(const Expr& index, size_t extent);
  [[nodiscard]] uint32_t extent_of(const Expr& array) const;
  Type type_of_element(const Expr& expr);
  Type type_of_field(const Expr& expr);
  Type type_of_byte(const Expr& expr);
  Type type_of_address(const Expr& expr);
  Type type_of_application(const Expr& expr);
  Type type_of_choice(const Expr& expr);
  Type type_of_call(const Expr& expr, bool may_have_effects);
  Type type_of_space(const Expr& expr);
  const Function& check_callee(const std::string& name, bool may_have_effects);
  void check_argument(const Expr& argument, const Variable& parameter);

  const Program& program_;
  const Function& function_;
  const std::vector<bool>& purity_;
  const CheckedPart& position_;
  VariableTable variables_;
  std::unordered_set<const Variable*> escaped_;  // Addressed, or bound to a mutable reference.
  const Stmt* assumes_own_purity_ = nullptr;
  const Expr* launched_ = nullptr;  // The one call that may name a child.
  int depth_ = 0;
};

}  // namespace warpdiff::rules
