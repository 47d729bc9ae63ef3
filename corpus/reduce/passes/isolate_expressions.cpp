#include <algorithm>
#include <map>
#include <utility>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/rows.h"
#include "generator/edit/locals.h"
#include "generator/edit/positions.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

// The last value that the text of a function has given to each variable so far.
using Definitions = std::map<std::string, const Expr*>;

bool is_arithmetic(const Expr& expr) {
  return is_application(expr) || (expr.kind == Expr::Kind::kChoose && expr.type.is_scalar());
}

class Isolation {
 public:
  Isolation(const Program& original, const Definitions& definitions) : definitions_(definitions) {
    program_.shape = original.shape;
    seed_ = fill_seed(original);
  }

  Program finish(const Expr& expr, bool follows_variables) && {
    Expr value = copy(expr, follows_variables);
    program_.kernel.body.push_back(store_to_new_output(program_, std::move(value)));
    for (Variable& row : program_.globals) {
      if (row.is_const) row.fill.seed = seed_;
    }
    return std::move(program_);
  }

 private:
  Expr copy(const Expr& expr, bool follows_variables) {
    if (expr.kind == Expr::Kind::kConstant || expr.kind == Expr::Kind::kBuiltin) return expr;
    if (is_arithmetic(expr)) {
      Expr result = expr;
      for (Expr& operand : result.operands) operand = copy(operand, follows_variables);
      return result;
    }
    if (follows_variables && expr.kind == Expr::Kind::kVariable && definitions_.contains(expr.name))
      return define(expr);
    return stand_ins_.input_for(program_, expr, expr.type.scalar);
  }

  Expr define(const Expr& original) {
    if (!locals_.contains(original.name)) {
      Expr value = copy(*definitions_.at(original.name), false);
      const Expr& local = locals_[original.name] = new_local(program_, program_.kernel, original.type);
      program_.kernel.body.push_back({Assign{local, std::move(value)}});
    }
    return locals_.at(original.name);
  }

  const Definitions& definitions_;
  Program program_;
  uint64_t seed_;
  StandIns stand_ins_;
  std::map<std::string, Expr> locals_;
};

bool reads_any(const Expr& expr, const Definitions& definitions) {
  if (expr.kind == Expr::Kind::kVariable) return definitions.contains(expr.name);
  return is_arithmetic(expr) &&
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return reads_any(operand, definitions); });
}

// The arithmetic of a statement that is no operand of other arithmetic.
std::vector<const Expr*> trees_at(const Program& program, const Position& position) {
  std::vector<const Expr*> trees;
  std::vector<const Expr*> inner;
  for (const Value& value : values_at(program, position)) {
    if (!is_arithmetic(*value.expr)) continue;
    if (std::ranges::count(inner, value.expr) == 0) trees.push_back(value.expr);
    for (const Expr& operand : value.expr->operands) inner.push_back(&operand);
  }
  return trees;
}

void note_definition(const Stmt& stmt, Definitions& definitions) {
  const auto* assign = std::get_if<Assign>(&stmt.node);
  if (assign == nullptr || assign->place.kind != Expr::Kind::kVariable) return;
  definitions.erase(assign->place.name);
  if (is_arithmetic(assign->value)) definitions[assign->place.name] = &assign->value;
}

}  // namespace

// Makes a whole new kernel of one expression from any function, alone or with the assignments that feed it directly.
// Inputs stand for all else that it reads. Most wrong folds need no more, and the candidates are tiny.
void isolate_expressions(Program& program, Sites& sites) {
  Definitions definitions;
  const Function* function = nullptr;
  for (const Position& position : positions_in(program)) {
    if (std::exchange(function, position.function) != position.function) definitions.clear();
    for (const Expr* tree : trees_at(program, position)) {
      for (const bool follows_variables : {false, true}) {
        if ((follows_variables && !reads_any(*tree, definitions)) || !sites.next_is_chosen()) continue;
        program = Isolation(program, definitions).finish(*tree, follows_variables);
        return;
      }
    }
    note_definition(position.stmt(), definitions);
  }
}

}  // namespace warpdiff
