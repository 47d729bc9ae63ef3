#include "generator/edit/dead_code.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "generator/edit/declarations.h"
#include "generator/edit/liveness.h"
#include "generator/ir/effects.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using Names = std::unordered_set<std::string>;

// The place that the statement stores to without anyone seeing what it held.
const Expr* stored_place(const Stmt& stmt) {
  if (const auto* assign = std::get_if<Assign>(&stmt.node)) return &assign->place;
  const std::vector<const Expr*> written = memory_written_by(stmt);
  return written.size() == 1 && results_of(stmt).empty() && !effects_of(stmt).cooperates() ? written[0] : nullptr;
}

const Expr* call_in(const Stmt& stmt) {
  if (const auto* evaluate = std::get_if<Evaluate>(&stmt.node)) return &evaluate->call;
  if (const auto* launch = std::get_if<ChildLaunch>(&stmt.node)) return &launch->call;
  const auto* assign = std::get_if<Assign>(&stmt.node);
  return assign != nullptr && assign->value.is_call() ? &assign->value : nullptr;
}

// Which statements matter to memory, whatever the order in which they run.
class Relevance {
 public:
  explicit Relevance(const Program& program) : program_(program) {
    for_each_function(program, [&](const Function& function) { note_reads(function); });
    threads_communicate_ = has_children(program) || std::ranges::any_of(program.globals, [&](const Variable& global) {
                             const bool is_common = is_shared(global.storage) || global.storage == Storage::kDevice;
                             return (is_common && read_.contains(global.name)) ||
                                    (is_output(global) && global.storage == Storage::kBuffer);
                           });
    for (const Function& function : program.functions) {
      bool any = false;
      for_each_stmt(function.body, [&](const Stmt& stmt) { any = any || reaches_caller(function, stmt); });
      if (any) effectful_.insert(function.name);
    }
  }

  [[nodiscard]] bool has_effect(const Function& function, const Stmt& stmt) const {
    if (reaches_caller(function, stmt)) return true;
    return std::ranges::any_of(places_set_by(stmt),
                               [&](const Expr* place) { return read_.contains(root_variable(*place)->name); });
  }

  [[nodiscard]] bool reaches_caller(const Function& function, const Stmt& stmt) const {
    const Effects effects = effects_of(stmt);
    // No compiler can drop these, so a failure may need them and all that feeds them.
    if (effects.is_kept || effects.is_pending) return true;
    if (effects.orders && threads_communicate_) return true;
    const Expr* call = call_in(stmt);
    if (call != nullptr && (effectful_.contains(call->name) || effectful_.contains(call->other_name))) return true;
    return std::ranges::any_of(places_set_by(stmt), [&](const Expr* place) { return outlasts(function, *place); });
  }

 private:
  static std::vector<const Expr*> places_set_by(const Stmt& stmt) {
    std::vector<const Expr*> places = results_of(stmt);
    std::ranges::copy(memory_written_by(stmt), std::back_inserter(places));
    return places;
  }

  [[nodiscard]] bool outlasts(const Function& function, const Expr& place) const {
    const Expr* root = root_variable(place);
    const Variable* target = root != nullptr ? find_variable(program_, function, root->name) : nullptr;
    if (target == nullptr) return true;
    if (target->storage == Storage::kLocal) return false;
    return target->storage == Storage::kReference || is_output(*target) || read_.contains(target->name);
  }

  // A variable that feeds only itself is not read. Locals of one name in different functions count as one.
  void note_reads(const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      const Expr* place = stored_place(stmt);
      const Expr* root = place != nullptr ? root_variable(*place) : nullptr;
      const bool may_feed_others = call_in(stmt) != nullptr;
      for_each_operand(stmt, [&](const Expr& operand, Use use) {
        for_each_subexpr(program_, operand, use, [&](const Expr& expr, Use) {
          if (expr.kind != Expr::Kind::kVariable || &expr == root) return;
          if (root == nullptr || may_feed_others || expr.name != root->name) read_.insert(expr.name);
        });
      });
    });
  }

  const Program& program_;
  Names read_;
  Names effectful_;
  bool threads_communicate_ = false;
};

// A function that returns nothing ends anyway.
bool remove_final_return(Block& block) {
  if (block.empty()) return false;
  if (auto* branch = std::get_if<If>(&block.back().node)) {
    return remove_final_return(branch->then_body) || remove_final_return(branch->else_body);
  }
  const auto* exit = std::get_if<Return>(&block.back().node);
  if (exit == nullptr || exit->value) return false;
  block.pop_back();
  return true;
}

bool remove_dead_statements(Program& program) {
  const Relevance relevance(program);
  bool any = false;
  for_each_function(program, [&](Function& function) {
    any |= remove_final_return(function.body);
    any |= remove_dead_statements(program, function,  //
                                  [&](const Stmt& stmt) { return relevance.has_effect(function, stmt); });
  });
  return any;
}

}  // namespace

bool sweep_statements(Program& program) {
  bool any = false;
  while (true) {
    if (remove_dead_statements(program)) {
      remove_uncalled_functions(program);
    } else if (!remove_uncalled_functions(program) && !trim_signatures(program)) {
      return any;
    }
    any = true;
  }
}

void sweep_dead_code(Program& program) {
  sweep_statements(program);
  sweep_declarations(program);
}

}  // namespace warpdiff
