#include "corpus/triage/hang.h"

#include "generator/ir/build.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

constexpr Word kMostTrips = 200;

enum class Bound : uint8_t { kOnCounter, kOnFuel };

std::string unused_name(const Program& program, const Function& function) {
  std::string name = "fuel";
  while (find_variable(program, function, name) != nullptr || find_named(program.functions, name) != nullptr) {
    name += "1";
  }
  return name;
}

// A counter that has stepped past its limit is caught by a second test, far beyond the first.
void bound_counter(Loop& loop) {
  const Expr counter = variable({.name = loop.counter, .type = {Scalar::kI32}});
  const Expr shifted = convert(binary("add", counter, constant(Scalar::kI32, kMostTrips)), Scalar::kU32);
  Expr in_range = binary("lt", shifted, constant(Scalar::kU32, 8 * kMostTrips));
  loop.condition = loop.condition ? binary("land", *loop.condition, std::move(in_range)) : std::move(in_range);
}

void burn_fuel(Loop& loop, const Variable& fuel) {
  const Block check = {
      {Assign{variable(fuel), binary("add", variable(fuel), constant(Scalar::kU32, 1))}},
      {If{binary("gt", variable(fuel), constant(Scalar::kU32, kMostTrips)), {{Jump{Jump::Kind::kBreak, loop.label}}}}},
  };
  loop.body.insert(loop.body.begin(), check.begin(), check.end());
}

Program with_bounded_loops(Program program, Bound bound) {
  for_each_function(program, [&](Function& function) {
    const Variable fuel = {.name = unused_name(program, function), .type = {Scalar::kU32}};
    int loops = 0;
    for_each_stmt(function.body, [&](Stmt& stmt) {
      if (auto* loop = std::get_if<Loop>(&stmt.node)) {
        if (loop->label.empty()) loop->label = "bounded" + std::to_string(loops++);
        bound == Bound::kOnCounter ? bound_counter(*loop) : burn_fuel(*loop, fuel);
      }
    });
    if (bound == Bound::kOnCounter) return;
    function.locals.push_back(fuel);
    function.body.insert(function.body.begin(), Stmt{Assign{variable(fuel), constant(Scalar::kU32, 0)}});
  });
  return program;
}

}  // namespace

std::optional<Specimen> hang_as_wrong_value(const Program& hanging, const std::string& build,
                                            const TriageBackend& backend) {
  for (const Bound bound : {Bound::kOnFuel, Bound::kOnCounter}) {
    std::optional<Specimen> bounded = specimen_of(with_bounded_loops(hanging, bound));
    if (bounded && backend.retest(*bounded, {{Verdict::kHang}, build}).verdict == Verdict::kMismatch) return bounded;
  }
  return std::nullopt;
}

}  // namespace warpdiff
