#pragma once

#include "generator/mutate/tree.h"

namespace warpdiff::mutation {

// A scalar expression that may give way to any other inside the domain.
struct FreeOperand {
  Expr* expr;
  Operand wanted;
};

// Guesses what can change in a program without making it undefined. A wrong guess costs only time, because the
// interpreter has the last word.
//
// A variable is *wild* if it takes a thread's random inputs, so that nothing can rely on its value. Any other is
// *pinned* if it reaches an index, a loop bound, a mask, or a condition around delicate code.
class MutationSafety {
 public:
  // Stays right while only sites change.
  explicit MutationSafety(Program& program);

  // Among the statement's own expressions, outer before inner.
  std::vector<FreeOperand> sites_in(const Function& function, Stmt& stmt);

  // Whether it matters which threads run it, and how often.
  [[nodiscard]] bool is_delicate(const Function& function, const Stmt& stmt) const;
  // Whether it indexes by something that only the code around it keeps in bounds.
  [[nodiscard]] bool has_open_index(const Function& function, const Expr& expr) const;
  // A function's name stands for its result.
  [[nodiscard]] bool is_pinned(const std::string& name) const { return pinned_.contains(name); }
  [[nodiscard]] bool is_pure(const std::string& function) const { return pure_.contains(function); }

 private:
  void spread_wildness(const Function& function, const Stmt& stmt);
  [[nodiscard]] bool reads_wild(const Expr& expr) const;
  [[nodiscard]] bool is_private(const Function& function, const Expr& place) const;
  [[nodiscard]] bool is_delicate_itself(const Function& function, const Stmt& stmt) const;
  [[nodiscard]] bool waits_for_others(const Stmt& stmt) const;

  [[nodiscard]] bool sets_pinned(const Stmt& stmt) const;
  void pin(const Expr& expr);
  void pin_indices(const Expr& place);
  void add_value(Expr& expr);
  void add_value(Expr& expr, const Operand& wanted);
  void add_parts(Expr& expr);
  void add_arguments(Expr& call);
  void add_operands(Intrinsic& intrinsic, bool is_relied_on);
  void add_guarded(Expr& guard, const Operand& wanted);
  void add_masked(Expr& bounded, bool is_relied_on);
  void add_condition(const Stmt& stmt, Expr& condition);

  const Program& program_;
  bool has_collectives_;
  Names wild_;
  Names pinned_;
  Names pure_;
  Names shared_;

  const Function* function_ = nullptr;  // These two serve one call of sites_in.
  std::vector<FreeOperand> sites_;
};

}  // namespace warpdiff::mutation
