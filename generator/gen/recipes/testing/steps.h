#pragma once

#include <functional>
#include <vector>

#include "generator/ir/program.h"

// A program as a list of steps, to ask questions of. Nothing here knows how the program was made.
namespace warpdiff {

using ExprTest = std::function<bool(const Expr&)>;

bool contains(const Expr& expr, const ExprTest& test);
ExprTest is_family(std::string_view family);
ExprTest is_builtin(std::string_view prefix);

struct Step {
  const Program& program;
  const Function& function;
  const Stmt& stmt;
  std::vector<const Stmt*> around;  // Within its function, outermost first.

  template <typename Node>
  [[nodiscard]] const Node* as() const {
    return std::get_if<Node>(&stmt.node);
  }
  // Whether it lies in such a statement that passes the test.
  template <typename Node, typename Test>
  [[nodiscard]] bool is_in(Test test) const {
    for (const Stmt* outer : around) {
      if (const auto* node = std::get_if<Node>(&outer->node); node != nullptr && test(*node)) return true;
    }
    return false;
  }
  [[nodiscard]] bool is_under(const ExprTest& in_condition) const;
  [[nodiscard]] bool is_in_loop() const;
  // Among its own expressions and their parts.
  [[nodiscard]] std::vector<const Expr*> all(const ExprTest& test) const;
  [[nodiscard]] bool has(const ExprTest& test) const { return !all(test).empty(); }
  // The variable that an expression is, or is part of. Null otherwise.
  [[nodiscard]] const Variable* root_of(const Expr& expr) const;
  [[nodiscard]] ExprTest lies_in(Storage storage) const;
};

// The kernel's statements in order, with those of a function before each statement that calls it, and those of a child
// after each launch.
std::vector<Step> steps_of(const Program& program);

}  // namespace warpdiff
