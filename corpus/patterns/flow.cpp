#include "corpus/patterns/flow.h"

#include <algorithm>

#include "corpus/patterns/labels.h"
#include "generator/ir/sign_change.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Long chains of copies are rare, and matching is quadratic in this.
constexpr size_t kMostOrigins = 24;

std::string local_key(const Function& function, const std::string& name) { return function.name + "." + name; }

// All the cells of a variable share a key, and so does everything reached through a pointer.
std::string key_of(const Program& program, const Function& function, const Expr& place) {
  const Expr* root = root_variable(place);
  if (root == nullptr) return "*";
  return find_named(program.globals, root->name) != nullptr ? root->name : local_key(function, root->name);
}

bool is_integer_conversion(const Expr& expr) {
  return expr.op->family() == "cvt" && is_integer(expr.type.scalar) && is_integer(expr.operands[0].type.scalar);
}

}  // namespace

DataFlow::DataFlow(const Program& program) {
  for_each_function(program, [&](const Function& function) { add_function(program, function); });
}

void DataFlow::add_function(const Program& program, const Function& function) {
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (const auto* assign = std::get_if<Assign>(&stmt.node)) {
      stored_[key_of(program, function, assign->place)].push_back(&assign->value);
    } else if (const auto* exit = std::get_if<Return>(&stmt.node); exit != nullptr && exit->value) {
      stored_[function.name].push_back(&*exit->value);
    } else if (const auto* loop = std::get_if<Loop>(&stmt.node)) {
      stored_[local_key(function, loop->counter)].push_back(&loop->start);
    }
  });
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    if (expr.is_place()) read_[&expr] = key_of(program, function, expr);
    if (expr.kind != Expr::Kind::kCall) return;
    read_[&expr] = expr.name;
    const Function& callee = *find_named(program.functions, expr.name);
    for (size_t position = 0; position < expr.operands.size(); ++position) {
      stored_[local_key(callee, callee.parameters[position].name)].push_back(&expr.operands[position]);
    }
  });
}

std::vector<const Expr*> DataFlow::sources(const Expr& value, Through through) const {
  const bool forwarding = through == Through::kForwarding;
  if (value.kind == Expr::Kind::kApply) {
    if (is_sign_change(value) || (forwarding && is_integer_conversion(value))) return {value.operands.data()};
    if (forwarding && value.op->family() == "select") return {&value.operands[1], &value.operands[2]};
    return {};
  }
  if (value.kind == Expr::Kind::kChoose) return {&value.operands[1], &value.operands[2]};
  const auto key = read_.find(&value);
  const auto stored = key == read_.end() ? stored_.end() : stored_.find(key->second);
  if (stored == stored_.end()) return {};
  std::vector<const Expr*> found = stored->second;
  std::erase_if(found, [&](const Expr* source) { return source->type != value.type; });
  return found;
}

std::vector<const Expr*> DataFlow::origins(const Expr& value, Through through) const {
  std::vector<const Expr*> found = {&value};
  for (size_t next = 0; next < found.size() && found.size() < kMostOrigins; ++next) {
    for (const Expr* source : sources(*found[next], through)) {
      if (std::ranges::find(found, source) == found.end()) found.push_back(source);
    }
  }
  return found;
}

bool DataFlow::may_be_constant(const Expr& value, int depth) const {
  return std::ranges::any_of(origins(value, Through::kForwarding), [&](const Expr* origin) {
    if (origin->kind != Expr::Kind::kApply) return origin->kind == Expr::Kind::kConstant;
    return depth > 0 && !is_opaque(*origin) &&
           std::ranges::all_of(origin->operands, [&](const Expr& one) { return may_be_constant(one, depth - 1); });
  });
}

bool DataFlow::may_be_same(const Expr& left, const Expr& right) const {
  const auto others = origins(right, Through::kCopies);
  return std::ranges::any_of(origins(left, Through::kCopies), [&](const Expr* one) {
    return std::ranges::any_of(others, [&](const Expr* other) { return *one == *other; });
  });
}

}  // namespace warpdiff
