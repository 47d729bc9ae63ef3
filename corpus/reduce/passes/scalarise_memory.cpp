#include <algorithm>

#include "corpus/reduce/passes.h"
#include "corpus/reduce/plain_values.h"
#include "generator/edit/locals.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// The variable or pointer that a place starts from.
const Expr& origin_of(const Expr& place) {
  return place.is_place() && !place.operands.empty() ? origin_of(place.operands[0]) : place;
}

bool is_memory(const Program& program, const Function& function, const Expr& expr) {
  if (!expr.is_place() || !(expr.type.is_scalar() || expr.type.is_pointer())) return false;
  const Expr& origin = origin_of(expr);
  if (origin.kind != Expr::Kind::kVariable) return false;
  const Storage storage = find_variable(program, function, origin.name)->storage;
  return storage != Storage::kRow && (storage != Storage::kLocal || &origin != &expr);
}

std::vector<std::string> memory_of(const Program& program, Function& function) {
  std::vector<std::string> names;
  rewrite_exprs(program, function.body, [&](const Expr& expr) {
    if (is_memory(program, function, expr) && std::ranges::count(names, origin_of(expr).name) == 0) {
      names.push_back(origin_of(expr).name);
    }
  });
  return names;
}

void scalarise(Program& program, Function& function, const std::string& name, bool merges_places) {
  std::vector<std::pair<Expr, Expr>> locals;  // Each with a place that it stands for.
  rewrite_exprs(program, function.body, [&](Expr& expr) {
    if (!is_memory(program, function, expr) || origin_of(expr).name != name) return;
    const auto known = std::ranges::find_if(
        locals, [&](const auto& entry) { return merges_places ? entry.first.type == expr.type : entry.first == expr; });
    expr = known != locals.end() ? known->second
                                 : locals.emplace_back(expr, new_local(program, function, expr.type)).second;
  });
  initialise_locals(program, function);
}

}  // namespace

// Turns what a function reaches through one array, record, pointer or global into plain locals: one for each different
// place, or one for each type.
void scalarise_memory(Program& program, Sites& sites) {
  for_each_function(program, [&](Function& function) {
    for (const std::string& name : memory_of(program, function)) {
      for (const bool merges_places : {false, true}) {
        if (sites.next_is_chosen()) scalarise(program, function, name, merges_places);
      }
    }
  });
}

}  // namespace warpdiff
