#include "corpus/testing/planted_bugs.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "corpus/reduce/sites.h"
#include "generator/edit/locals.h"
#include "generator/edit/positions.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

// The operation that the text of a function last assigned to each variable.
using Origins = std::map<std::string, const Op*>;

const Op* origin_of(const Expr& expr, const Origins& origins) {
  const auto found = expr.kind == Expr::Kind::kVariable ? origins.find(expr.name) : origins.end();
  return found != origins.end() ? found->second : expr.op;
}

bool triggers(const Expr& expr, const PlantedBug& bug, const Origins& origins) {
  return expr.op != nullptr && expr.op->name == bug.outer &&
         std::ranges::any_of(expr.operands, [&](const Expr& operand) {
           const Op* origin = origin_of(operand, origins);
           return origin != nullptr && origin->name == bug.inner;
         });
}

void miscompile(const Program& program, Function& function, std::span<const PlantedBug> bugs) {
  Origins origins;
  for_each_stmt(function.body, [&](Stmt& stmt) {
    std::vector<Expr*> wrong;  // Inner before outer.
    for_each_operand(stmt, [&](Expr& operand, Use use) {
      for_each_subexpr(program, operand, use, [&](Expr& expr, Use) {
        if (std::ranges::any_of(bugs, [&](const PlantedBug& bug) { return triggers(expr, bug, origins); })) {
          wrong.push_back(&expr);
        }
      });
    });
    const auto* assign = std::get_if<Assign>(&stmt.node);
    if (assign != nullptr && assign->place.kind == Expr::Kind::kVariable) {
      origins[assign->place.name] = origin_of(assign->value, origins);
    }
    for (Expr* expr : wrong) {
      const Scalar type = expr->type.scalar;
      *expr = convert(binary("xor", convert(*expr, Scalar::kU64), constant(Scalar::kU64, 1)), type);
    }
  });
}

// `name` on `first`, and on `others` for its remaining operands.
Expr apply_row(const std::string& name, const Expr& first, const Expr& others) {
  const Op& op = *find_op(name);
  std::vector<Expr> operands;
  operands.reserve(op.operands.size());
  for (const Operand& operand : op.operands)
    operands.push_back(convert(operands.empty() ? first : others, operand.type));
  return operation(op, std::move(operands));
}

// Routes a value of some assignment through the two operations, half of the time with a variable between them.
void plant(Program& program, const PlantedBug& bug, Rng& rng) {
  const Position position = rng.pick(positions_in(program));
  std::vector<Value> values = scalars_among(values_at(program, position));
  std::erase_if(values, [](const Value& value) { return value.expr->kind == Expr::Kind::kConstant; });
  if (values.empty() || !std::holds_alternative<Assign>(position.stmt().node)) return;
  Expr& host = *rng.pick(values).expr;
  const Expr other = binary("add", builtin(Builtin::kThread), constant(Scalar::kU32, rng.below(100)));
  Expr inner = apply_row(bug.inner, host, other);
  Block before;
  if (rng.percent(50)) {
    const Expr local = new_local(program, *position.function, inner.type);
    before.push_back({Assign{local, std::exchange(inner, local)}});
  }
  host = convert(apply_row(bug.outer, inner, other), host.type.scalar);
  insert_statements(*position.block, position.index, std::move(before));
}

}  // namespace

Program miscompiled(Program program, std::span<const PlantedBug> bugs) {
  for_each_function(program, [&](Function& function) { miscompile(program, function, bugs); });
  return program;
}

bool is_miscompiled(const Specimen& specimen, std::span<const PlantedBug> bugs) {
  const Program built = miscompiled(specimen.program, bugs);
  if (built == specimen.program) return false;
  const Interpretation run = interpret(built);
  return !run.defined() || digest_of(run.outputs) != specimen.expected;
}

Program program_with(const PlantedBug& bug, uint64_t seed, const GenerationOptions& options) {
  constexpr int kAttempts = 200;
  const Program host = generate(seed, options).program;
  Rng rng(seed);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Program program = host;
    plant(program, bug, rng);
    if (program == host) continue;
    const std::optional<Specimen> specimen = specimen_of(program);
    if (specimen && is_miscompiled(*specimen, {&bug, 1})) return program;
  }
  throw std::runtime_error("no place for " + bug.outer + " of " + bug.inner + " in program " + std::to_string(seed));
}

StillFails each_specimen(std::function<bool(const Specimen&)> fails, CompileLoad* load) {
  return [fails = std::move(fails), load](std::span<const Specimen> batch) {
    std::vector<bool> answers;
    for (const Specimen& specimen : batch) answers.push_back(fails(specimen));
    if (load != nullptr) {
      ++load->calls;
      load->specimens += batch.size();
      load->largest_batch = std::max(load->largest_batch, batch.size());
      for (const Specimen& specimen : batch) load->statements += count_statements(specimen.program);
    }
    return answers;
  };
}

StillFails miscompiles(std::vector<PlantedBug> bugs, CompileLoad* load) {
  return each_specimen([bugs = std::move(bugs)](const Specimen& specimen) { return is_miscompiled(specimen, bugs); },
                       load);
}

StillFails crashes_on(std::function<bool(const Stmt&)> is_fatal, CompileLoad* load) {
  return each_specimen(
      [is_fatal = std::move(is_fatal)](const Specimen& specimen) {
        bool crashes = false;
        for_each_function(specimen.program, [&](const Function& function) {
          for_each_stmt(function.body, [&](const Stmt& stmt) { crashes = crashes || is_fatal(stmt); });
        });
        return crashes;
      },
      load);
}

}  // namespace warpdiff
