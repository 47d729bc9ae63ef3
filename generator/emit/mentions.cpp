#include "generator/emit/mentions.h"

#include <algorithm>

#include "generator/ir/walk.h"

namespace warpdiff::emitter {
namespace {

const Expr* assigned_variable(const Stmt& stmt) {
  const std::vector<const Expr*> places = results_of(stmt);
  return places.size() == 1 && places[0]->kind == Expr::Kind::kVariable ? places[0] : nullptr;
}

class Collector {
 public:
  Mentions collect(const Function& function) && {
    for (const Stmt& stmt : function.body) {
      const Expr* target = assigned_variable(stmt);
      if (target == nullptr) {
        visit(stmt);
        continue;
      }
      for_each_operand(stmt, [&](const Expr& operand, Use) {
        if (&operand != target) visit(operand);
      });
      found_.try_emplace(target->name, Mention{&stmt}).first->second.is_only_for_counter = false;
    }
    return std::move(found_);
  }

 private:
  void note(std::string_view name) {
    Mention& mention = found_[name];
    if (std::ranges::count(for_counters_, name) == 0) mention.is_only_for_counter = false;
  }

  void visit(const Expr& expr, bool is_indexed = false) {
    if (expr.kind == Expr::Kind::kVariable) {
      note(expr.name);
      found_[expr.name].is_only_indexed &= is_indexed;
    }
    for (const Expr& operand : expr.operands) visit(operand, expr.kind == Expr::Kind::kIndex);
  }

  void visit(const Stmt& stmt) {
    const size_t outer = for_counters_.size();
    if (const auto* loop = std::get_if<Loop>(&stmt.node)) {
      const bool can_declare = loop->form == Loop::Form::kFor && !mentions(loop->start, loop->counter);
      if (can_declare) for_counters_.emplace_back(loop->counter);
      note(loop->counter);
    }
    for_each_operand(stmt, [&](const Expr& operand, Use) { visit(operand); });
    for_each_body(stmt, [&](const Block& body) {
      for (const Stmt& inner : body) visit(inner);
    });
    for_counters_.resize(outer);
  }

  Mentions found_;
  std::vector<std::string_view> for_counters_;
};

}  // namespace

Mentions mentions_in(const Function& function) { return Collector().collect(function); }

bool mentions(const Expr& expr, std::string_view variable) {
  if (expr.kind == Expr::Kind::kVariable) return expr.name == variable;
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, variable); });
}

}  // namespace warpdiff::emitter
