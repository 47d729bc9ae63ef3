#include "runner/guide/novelty.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "generator/ir/sign_change.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

// In operations.
constexpr double kKernelCost = 10;
constexpr double kBranchCost = 12;
constexpr double kMostTripsWeighed = 16;
constexpr double kUsualUnrolling = 3;

// Above 1, so that of two programs that promise alike for their cost the smaller wins: it is easier to reduce.
constexpr double kCostPower = 2.2;

using CalleeCosts = std::map<std::string_view, double>;

double copies_of_body(const Loop& loop) {
  if (loop.unroll.value_or(0) > 0) return *loop.unroll;
  if (loop.start.kind != Expr::Kind::kConstant || loop.limit.kind != Expr::Kind::kConstant) return kUsualUnrolling;
  const int64_t span = to_integer(loop.limit.bits, Scalar::kI32) - to_integer(loop.start.bits, Scalar::kI32);
  return std::clamp(static_cast<double>(span) / loop.step, 1.0, kMostTripsWeighed);
}

// Some operations become a dozen instructions, or a call.
double cost_of(const Op& op) {
  constexpr std::array kDear = {Feature::kDivide, Feature::kInt128, Feature::kRounding, Feature::kVideo,
                                Feature::kPacked};
  return (std::ranges::count(kDear, op.feature) > 0 ? 4 : 1) + (op.helpers.empty() ? 0 : 2);
}

double cost_of(const Expr& expr, const CalleeCosts& callees) {
  double cost = expr.kind == Expr::Kind::kIndex ? 1 : 0;
  if (expr.op != nullptr) cost += cost_of(*expr.op);
  if (expr.is_call() && callees.contains(expr.name)) cost += callees.at(expr.name);
  for (const Expr& operand : expr.operands) cost += cost_of(operand, callees);
  return cost;
}

double cost_of(const Block& block, const CalleeCosts& callees) {
  double cost = 0;
  for (const Stmt& stmt : block) {
    const auto* loop = std::get_if<Loop>(&stmt.node);
    for_each_operand(stmt, [&](const Expr& operand, Use) { cost += cost_of(operand, callees); });
    for_each_body(stmt, [&](const Block& body) {
      if (!body.empty()) cost += (kBranchCost + cost_of(body, callees)) * (loop != nullptr ? copies_of_body(*loop) : 1);
    });
  }
  return cost;
}

uint64_t key_of(std::string_view name) { return std::hash<std::string_view>()(name); }

// Whether it is built from the kernel's arguments and constants alone, so that uniform registers can hold it.
bool is_uniform(const Expr& expr, const Program& program) {
  if (expr.kind == Expr::Kind::kBuiltin) return expr.name.starts_with("block");
  if (expr.kind == Expr::Kind::kVariable) {
    const Variable* global = find_named(program.globals, expr.name);
    return global != nullptr && (global->storage == Storage::kArgument || global->storage == Storage::kHostConstant);
  }
  return std::ranges::all_of(expr.operands, [&](const Expr& operand) { return is_uniform(operand, program); });
}

// An operation, which of its operands are constants or uniform, and the families that feed it. Each once.
std::vector<uint64_t> traits_of(const Program& program) {
  std::vector<uint64_t> traits;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.op == nullptr || is_sign_change(expr)) return;
      uint64_t form = key_of(expr.op->name);
      traits.push_back(form);
      for (const Expr& operand : expr.operands) {
        form = combine(form, operand.kind == Expr::Kind::kConstant ? 2 : is_uniform(operand, program) ? 1 : 0);
        const Expr* producer = &operand;
        while (is_sign_change(*producer)) producer = &producer->operands.front();
        if (producer->op != nullptr)
          traits.push_back(combine(key_of(producer->op->family()), key_of(expr.op->family())));
      }
      traits.push_back(form);
    });
  });
  std::ranges::sort(traits);
  traits.erase(std::unique(traits.begin(), traits.end()), traits.end());
  return traits;
}

}  // namespace

double compile_cost(const Program& program) {
  CalleeCosts callees;
  double cost = kKernelCost;
  for (const Function& function : program.functions) {
    const double own = cost_of(function.body, callees);
    if (function.inlining == Inlining::kNever) {
      cost += own;
    } else {
      callees[function.name] = own;
    }
  }
  return cost + cost_of(program.kernel.body, callees);
}

double Novelty::of(const Program& program) const {
  double rarity = 0;
  for (const uint64_t trait : traits_of(program)) rarity += 1 / (1.0 + seen_[trait % kSlots]);
  return rarity / std::pow(compile_cost(program), kCostPower);
}

void Novelty::note(const Program& program) {
  for (const uint64_t trait : traits_of(program)) ++seen_[trait % kSlots];
}

}  // namespace warpdiff
