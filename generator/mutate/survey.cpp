#include "generator/mutate/survey.h"

namespace warpdiff::mutation {
namespace {

void note_assigned(ProgramPoint& position, const std::string& name) {
  const std::vector<Variable>& locals = position.function->locals;
  const Variable* local = find_named(locals, name);
  if (local != nullptr && local->type.is_scalar() && !position.has_value(name)) {
    position.assigned.push_back(local - locals.data());
  }
}

void add_points(ProgramPoint here, Block& block, int& next_number, std::vector<ProgramPoint>& positions) {
  here.block = &block;
  for (here.index = 0; here.index < block.size(); ++here.index) {
    Stmt& stmt = here.stmt();
    here.number = next_number++;
    positions.push_back(here);
    for_each_body(stmt, [&](Block& body) {
      ProgramPoint inside = here;
      inside.has_whole_block = false;
      if (const auto* scope = std::get_if<Scope>(&stmt.node)) inside.in_lambda |= scope->is_lambda;
      if (const auto* loop = std::get_if<Loop>(&stmt.node)) {
        inside.in_loop = true;
        note_assigned(inside, loop->counter);
      }
      add_points(std::move(inside), body, next_number, positions);
    });
    const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
    for (const Expr* place : results_of(stmt)) {
      const bool is_policy = intrinsic != nullptr && intrinsic->row->gives_policy;
      if (place->kind == Expr::Kind::kVariable && !is_policy) note_assigned(here, place->name);
    }
    here.has_whole_block = here.has_whole_block && !any_stmt(stmt, is<Return>);
  }
}

}  // namespace

bool ProgramPoint::has_value(const std::string& variable) const {
  return find_named(function->parameters, variable) != nullptr ||
         std::ranges::any_of(assigned, [&](uint32_t local) { return function->locals[local].name == variable; });
}

std::vector<ProgramPoint> survey(Program& program) {
  std::vector<ProgramPoint> positions;
  for_each_function(program, [&](Function& function) {
    int next_number = 0;
    ProgramPoint entry = {{.function = &function}};
    entry.has_whole_block = &function == &program.kernel;
    add_points(std::move(entry), function.body, next_number, positions);
  });
  return positions;
}

Uses::Uses(const Function& function) {
  int next_number = 0;
  std::vector<const std::string*> reads;
  note(function.body, next_number, false, reads);
}

void Uses::note(const Block& block, int& next_number, bool in_loop, std::vector<const std::string*>& reads) {
  const auto date_reads = [&](int number) {
    for (const std::string* name : reads) last_reads_[*name] = number;
    reads.clear();
  };
  for (const Stmt& stmt : block) {
    const int number = next_number++;
    const auto* assign = std::get_if<Assign>(&stmt.node);
    const Expr* written = assign != nullptr ? root_variable(assign->place) : nullptr;
    for_each_own_node(stmt, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::kVariable && &expr != written) reads.push_back(&expr.name);
      if (expr.kind == Expr::Kind::kAddress || expr.kind == Expr::Kind::kByte) {
        special_.insert(base_name(expr.operands[0]));
      }
      if (!expr.is_call()) return;
      // Any of these may be bound to a reference.
      for (const Expr& argument : expr.operands) special_.insert(base_name(argument));
    });
    if (is<Intrinsic>(stmt)) {
      for_each_operand(stmt, [&](const Expr& operand, Use use) {
        if (use == Use::kPlace) special_.insert(base_name(operand));
      });
    }
    const auto* loop = std::get_if<Loop>(&stmt.node);
    if (loop != nullptr) special_.insert(loop->counter);
    if (!in_loop && loop == nullptr) date_reads(number);
    for_each_body(stmt, [&](const Block& body) { note(body, next_number, in_loop || loop != nullptr, reads); });
    if (!in_loop && loop != nullptr) date_reads(next_number);
  }
}

bool Uses::is_read_from(const std::string& name, int number) const {
  const auto found = last_reads_.find(name);
  return found != last_reads_.end() && found->second >= number;
}

}  // namespace warpdiff::mutation
