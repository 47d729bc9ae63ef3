#include "generator/gen/recipes/testing/ingredients.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/gen/recipes/testing/steps.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/float_bits.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

using enum Expr::Kind;
using S = const Step&;

// One step can have several ingredients, unless a later one `follows`.
struct Ingredient {
  std::string_view name;
  std::function<bool(S)> is_in;
  bool follows = false;
};
using Ingredients = std::vector<Ingredient>;

bool is_intrinsic(S step, std::string_view name) {
  return step.as<Intrinsic>() != nullptr && step.as<Intrinsic>()->row->name == name;
}
bool is_barrier(S step) { return is_intrinsic(step, "@syncthreads"); }
bool is_real(const Expr& expr) { return expr.type.is_scalar() && is_float(expr.type.scalar); }
bool compares_reals(const Expr& expr) {
  return expr.op != nullptr && expr.type.scalar == Scalar::kBool && is_real(expr.operands[0]);
}

bool in_one_thread(S step) {
  return step.is_in<If>([](const If& branch) {
    const Expr& test = branch.condition;
    return is_family("eq")(test) && is_builtin("thread")(test.operands[0]) && test.operands[1].kind == kConstant;
  });
}

bool stores(S step, const ExprTest& place) { return step.as<Assign>() != nullptr && place(step.as<Assign>()->place); }
bool returns(S step, const ExprTest& value) {
  return step.as<Return>() != nullptr && step.as<Return>()->value && value(*step.as<Return>()->value);
}

ExprTest is_shared_pointer(S step) {
  return [&](const Expr& expr) { return expr.type.is_pointer() && step.lies_in(Storage::kShared)(expr); };
}

bool stores_through_shared_pointer(S step) {
  return stores(
      step, [&](const Expr& place) { return !place.type.is_pointer() && contains(place, is_shared_pointer(step)); });
}

// The class allows its two atomics in either order, so the loop that holds them is asked.
bool loop_has_atomic(S step, std::string_view name) {
  return step.is_in<Loop>([&](const Loop& loop) {
    return std::ranges::any_of(loop.body, [&](const Stmt& stmt) {
      const auto* branch = std::get_if<If>(&stmt.node);
      return branch != nullptr && compares_reals(branch->condition) &&
             std::ranges::any_of(branch->then_body, [&](const Stmt& inner) {
               const auto* atomic = std::get_if<Intrinsic>(&inner.node);
               return atomic != nullptr && atomic->row->name == std::string("@atomic_").append(name) &&
                      atomic->operands[0].kind == kField && root_variable(atomic->operands[0]) == nullptr;
             });
    });
  });
}

Ingredients shared_pointer_return() {
  return {
      {"a function points a shared pointer at a global struct",
       [](S s) {
         if (&s.function == &s.program.kernel || !in_one_thread(s) || !stores(s, is_shared_pointer(s))) return false;
         const Expr& value = s.as<Assign>()->value;
         return value.kind == kAddress && value.operands[0].type.is_record() &&
                s.lies_in(Storage::kDevice)(value.operands[0]);
       }},
      {"one thread copies the struct",
       [](S s) {
         return in_one_thread(s) && stores_through_shared_pointer(s) && s.as<Assign>()->place.type.is_record();
       }},
      {"a barrier", is_barrier},
      {"a strided copy of an array member",
       [](S s) {
         return stores_through_shared_pointer(s) && s.as<Assign>()->place.kind == kIndex &&
                s.is_in<Loop>([&](const Loop& loop) {
                  return contains(loop.start, is_builtin("thread")) &&
                         std::cmp_equal(loop.step, s.program.shape.block_size());
                });
       }},
      {"a barrier", is_barrier},
      {"the shared pointer is returned", [](S s) { return returns(s, is_shared_pointer(s)); }},
      {"the caller stores it in a shared pointer",
       [](S s) {
         return &s.function == &s.program.kernel && stores(s, is_shared_pointer(s)) &&
                s.as<Assign>()->place.type.element().is_record();
       }},
      {"a function loops with __fadd_rn and __fmul_rn",
       [](S s) {
         return &s.function != &s.program.kernel && s.is_in_loop() && s.has(is_family("add_rn")) &&
                s.has(is_family("mul_rn"));
       }},
      {"atomicMax and atomicMin on members, under float conditions",
       [](S s) { return loop_has_atomic(s, "max") && loop_has_atomic(s, "min"); }},
  };
}

bool is_square_of_parameter(S step, const Expr& expr) {
  if (!is_family("mul")(expr) && !is_family("mul_rn")(expr) && !is_family("fma")(expr)) return false;
  const Variable* array = step.root_of(expr.operands[0]);
  return expr.operands[0] == expr.operands[1] && array != nullptr && array->decays && array->is_const;
}

// Storing the constant in place of the value changes no output.
bool gives_minus_zero(S step) {
  const Expr& place = step.as<Assign>()->place;
  Program program = step.program;
  program.shape.blocks = 2;
  const Outputs outputs = interpret(program).outputs;
  for_each_stmt(program.kernel.body, [&](Stmt& stmt) {
    if (stmt != step.stmt) return;
    Expr& value = std::get<Assign>(stmt.node).value;
    value = constant(place.type.scalar, from_real(-0.0, value.operands[0].type.scalar));
  });
  return interpret(program).outputs == outputs;
}

Ingredients inlined_float_negate() {
  return {
      {"a local array of constants",
       [](S s) {
         return stores(s, s.lies_in(Storage::kLocal)) && s.as<Assign>()->place.kind == kIndex &&
                is_real(s.as<Assign>()->value) && s.as<Assign>()->value.kind == kConstant;
       }},
      {"squares of an array parameter",
       [](S s) { return s.has([&](const Expr& expr) { return is_square_of_parameter(s, expr); }); }},
      {"a comparison", [](S s) { return s.has(compares_reals); }},
      {"an inlined function returns a negation",
       [](S s) { return s.function.inlining != Inlining::kNever && returns(s, is_family("neg")); }},
      {"the result is -0",
       [](S s) {
         const auto is_call_on_local_array = [&](const Expr& expr) {
           return expr.is_call() && expr.operands.size() == 1 && expr.operands[0].type.is_array() &&
                  s.lies_in(Storage::kLocal)(expr.operands[0]);
         };
         return stores(s, s.lies_in(Storage::kRow)) && is_family("bits")(s.as<Assign>()->value) &&
                s.has(is_call_on_local_array) && gives_minus_zero(s);
       }},
  };
}

ExprTest is_host_table_entry(S step) {
  return [&](const Expr& expr) {
    return expr.kind == kIndex && step.lies_in(Storage::kHostConstant)(expr) &&
           step.root_of(expr)->type == array_of({Scalar::kU8}, 256);
  };
}

bool is_table_function(const Program& program, const std::string& name) {
  bool leaves_early = false;
  bool looks_up_twice = false;
  bool adds = false;
  std::set<const Variable*> tables;
  for (S step : steps_of(program)) {
    if (step.function.name != name || step.function.inlining == Inlining::kNever) continue;
    leaves_early |= step.as<Return>() != nullptr && step.is_under([](const Expr& test) {
      return is_family("eq")(test) &&
             contains(test, [](const Expr& part) { return part.kind == kConstant && part.bits == 0; });
    });
    adds |=
        step.has([&](const Expr& sum) { return is_family("add")(sum) && contains(sum, is_host_table_entry(step)); });
    looks_up_twice |= adds && step.as<Return>() != nullptr && step.has(is_host_table_entry(step));
    for (const Expr* entry : step.all(is_host_table_entry(step))) tables.insert(step.root_of(*entry));
  }
  return leaves_early && looks_up_twice && tables.size() == 2;
}

bool has_sixteen_calls(S step) {
  const auto is_call_on_shared = [&](const Expr& expr) {
    return expr.is_call() && contains(expr, step.lies_in(Storage::kShared));
  };
  return step.all(is_call_on_shared).size() >= 16;
}

bool takes_turns(S step, const Loop& loop) {
  std::set<const Variable*> written;
  size_t barriers = 0;
  for (const Stmt& stmt : loop.body) {
    const Step inner = {step.program, step.function, stmt, {}};
    if (stores(inner, inner.lies_in(Storage::kShared)) && written.size() == barriers)
      written.insert(inner.root_of(inner.as<Assign>()->place));
    if (is_barrier(inner) && written.size() > barriers) ++barriers;
  }
  return barriers >= 2;
}

Ingredients constant_table_unroll() {
  return {
      {"sixteen calls on a shared word", has_sixteen_calls},
      {"four inlined functions of two host-filled tables",
       [](S s) {
         std::set<std::string> names;
         for (const Expr* call : s.all(&Expr::is_call)) names.insert(call->name);
         return has_sixteen_calls(s) && std::ranges::count_if(names, [&](const std::string& name) {
                                          return is_table_function(s.program, name);
                                        }) >= 4;
       }},
      {"two shared arrays take turns",
       [](S s) {
         return has_sixteen_calls(s) && s.is_in<Loop>([&](const Loop& loop) { return takes_turns(s, loop); });
       }},
      {"144 calls, unrolled or ending in a goto",
       [](S s) {
         return has_sixteen_calls(s) && s.is_in<Loop>([](const Loop& loop) {
           const Word trips = loop.limit.bits - loop.start.bits;
           return 16 * trips >= 144 && (loop.form == Loop::Form::kGoto || loop.unroll == 0 || loop.unroll == trips);
         });
       }},
  };
}

// The `else if` of a branch whose two conditions are on the block size and a shared scalar.
const If* second_test_of(S step) {
  const auto* first = step.as<If>();
  const If* second =
      first != nullptr && first->else_body.size() == 1 ? std::get_if<If>(&first->else_body[0].node) : nullptr;
  const auto is_on_both = [&](const If* branch) {
    return contains(branch->condition, is_builtin("block_size")) &&
           contains(branch->condition, step.lies_in(Storage::kShared));
  };
  return second != nullptr && is_on_both(first) && is_on_both(second) ? second : nullptr;
}

// Reaching the arm would be undefined, so a defined run does not.
bool last_arm_is_dead(S step) {
  Program program = step.program;
  const Variable unset = {.name = "unset"};
  program.kernel.locals.push_back(unset);
  for_each_stmt(program.kernel.body, [&](Stmt& stmt) {
    if (stmt != step.stmt) return;
    std::get<If>(std::get<If>(stmt.node).else_body[0].node).else_body = {
        {If{convert(variable(unset), Scalar::kBool), {{Return{}}}}}};
  });
  program.shape.blocks = std::min(program.shape.blocks, 8U);
  return interpret(program).defined();
}

bool is_shared_element(S step, const Expr& expr) { return expr.kind == kIndex && step.lies_in(Storage::kShared)(expr); }

bool writes_divergently(S step) {
  return step.is_under(is_builtin("thread")) &&
         stores(step, [&](const Expr& place) { return is_shared_element(step, place); });
}

Ingredients dead_return_barrier() {
  const auto sets_scalar = [](S s) {
    return in_one_thread(s) && stores(s, s.lies_in(Storage::kShared)) && s.as<Assign>()->place.kind == kVariable;
  };
  return {
      {"one thread sets shared scalars", sets_scalar},
      {"one thread sets shared scalars", sets_scalar, true},
      {"a barrier", is_barrier},
      {"a three-way branch on the block size and those scalars", second_test_of},
      {"its last arm returns and is never taken",
       [](S s) {
         const If* second = second_test_of(s);
         return second != nullptr && !second->else_body.empty() &&
                std::holds_alternative<Return>(second->else_body.back().node) && last_arm_is_dead(s);
       }},
      {"its first arm diverges",
       [](S s) {
         return second_test_of(s) != nullptr && std::ranges::any_of(s.as<If>()->then_body, [](const Stmt& stmt) {
                  const auto* inner = std::get_if<If>(&stmt.node);
                  return inner != nullptr && contains(inner->condition, is_builtin("thread"));
                });
       }},
      {"a divergent shared write", writes_divergently},
      {"a barrier", is_barrier},
      {"a second divergent shared write", writes_divergently},
      {"a barrier", is_barrier},
      {"a read back",
       [](S s) {
         return stores(s, s.lies_in(Storage::kRow)) &&
                s.has([&](const Expr& expr) { return is_shared_element(s, expr); });
       }},
  };
}

bool is_previous_or_zero(const Expr& expr) {
  return expr.kind == kChoose && expr.operands[1].kind == kIndex && contains(expr.operands[1], is_family("sub")) &&
         expr.operands[2] == constant(expr.type.scalar, 0);
}

bool is_unused_product(S step) {
  if (!stores(step, step.lies_in(Storage::kLocal)) || !is_family("mul")(step.as<Assign>()->value)) return false;
  int mentions = 0;
  for_each_expr(step.program, step.function.body,
                [&](const Expr& expr, Use) { mentions += expr == step.as<Assign>()->place ? 1 : 0; });
  return mentions == 1;
}

bool is_in_grid_stride_loop(S step) {
  return step.is_in<Loop>([](const Loop& loop) { return loop.stride && contains(*loop.stride, is_builtin("blocks")); });
}

size_t predicate_calls_in(const Program& program, const Function& function) {
  size_t count = 0;
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    if (expr.is_call() && expr.type.scalar == Scalar::kBool && std::ranges::any_of(expr.operands, is_real)) ++count;
  });
  return count;
}

Ingredients child_launch_register_cap() {
  return {
      {"eleven parameters",
       [](S s) { return std::ranges::count_if(s.program.globals, is_kernel_parameter, &Variable::storage) >= 11; }},
      {"a cap of 32 registers", [](S s) { return register_cap_of(s.program) == 32; }},
      {"offsets in a grid-stride loop", [](S s) { return is_in_grid_stride_loop(s) && s.has(is_previous_or_zero); }},
      {"an unused product", [](S s) { return is_in_grid_stride_loop(s) && is_unused_product(s); }},
      {"an inner loop launches a computed grid",
       [](S s) {
         return s.as<ChildLaunch>() != nullptr && s.as<ChildLaunch>()->blocks.kind != kConstant &&
                is_in_grid_stride_loop(s) && s.is_in<Loop>([](const Loop& loop) { return !loop.stride; });
       }},
      {"the child copies a struct",
       [](S s) { return s.function.is_child && stores(s, [](const Expr& place) { return place.type.is_record(); }); }},
      {"it calls a float predicate four times",
       [](S s) { return s.function.is_child && predicate_calls_in(s.program, s.function) >= 4; }},
      {"it returns from its loop",
       [](S s) { return s.function.is_child && s.as<Return>() != nullptr && s.is_in_loop(); }},
      {"it prints", [](S s) { return s.function.is_child && is_intrinsic(s, "@printf"); }},
  };
}

}  // namespace

std::string_view missing_ingredient(std::string_view seed_class, const Program& program) {
  const std::map<std::string_view, Ingredients (*)()> classes = {
      {"shared-pointer-return", shared_pointer_return},
      {"inlined-float-negate", inlined_float_negate},
      {"child-launch-register-cap", child_launch_register_cap},
      {"constant-table-unroll", constant_table_unroll},
      {"dead-return-barrier", dead_return_barrier}};
  const std::vector<Step> steps = steps_of(program);
  auto step = steps.begin();
  for (const Ingredient& ingredient : classes.at(seed_class)()) {
    step = std::find_if(ingredient.follows ? step + 1 : step, steps.end(), ingredient.is_in);
    if (step == steps.end()) return ingredient.name;
  }
  return {};
}

}  // namespace warpdiff
