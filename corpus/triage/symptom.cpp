#include "corpus/triage/symptom.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/float_bits.h"
#include "generator/ir/layout.h"
#include "generator/ir/walk.h"
#include "generator/launch/elements.h"
#include "generator/launch/output_meaning.h"

namespace warpdiff {
namespace {

// Each costs two or three runs of the interpreter.
constexpr size_t kMostStoresTried = 8;

struct WrongValue {
  const Variable* output;
  size_t buffer;
  size_t index;
  Word expected = 0;
  Word actual = 0;

  [[nodiscard]] Word in(const Outputs& outputs) const {
    return element_of(outputs[buffer], output->type.scalar, index);
  }
};

std::vector<WrongValue> wrong_values(const Program& program, const Outputs& actual) {
  const Outputs expected = interpret(program).outputs;
  std::vector<WrongValue> wrong;
  size_t buffer = 0;
  for (const Variable& output : program.globals) {
    if (!is_output(output)) continue;
    for (size_t index = 0; index < expected[buffer].size() / bytes_of(output.type.scalar); ++index) {
      WrongValue value = {&output, buffer, index};
      value.expected = value.in(expected);
      value.actual = value.in(actual);
      if (value.actual != value.expected) wrong.push_back(value);
    }
    ++buffer;
  }
  return wrong;
}

std::string symptom_at_zero(const Program& program, const WrongValue& value) {
  const Scalar type = meaning_of(program, *value.output, value.index);
  if (!is_float(type) || to_real(value.expected, type) != 0) return "";
  if (to_real(value.actual, type) == 0) return "the sign of a zero is wrong";
  return value.expected == 0 ? "" : fmt::format("{:g} in place of -0", to_real(value.actual, type));
}

std::vector<Stmt*> shared_stores(Program& program) {
  std::vector<Stmt*> stores;
  for_each_function(program, [&](Function& function) {
    for_each_stmt(function.body, [&](Stmt& stmt) {
      const auto* store = std::get_if<Assign>(&stmt.node);
      const Expr* root = store != nullptr && store->place.type.is_scalar() ? root_variable(store->place) : nullptr;
      if (root != nullptr && is_shared(find_variable(program, function, root->name)->storage)) stores.push_back(&stmt);
    });
  });
  return stores;
}

// A run in which that store has no effect and, if `for_good`, neither has any after it to the same variable.
Interpretation without_store(Program program, size_t lost, bool for_good) {
  const std::vector<Stmt*> stores = shared_stores(program);
  const auto target_of = [](const Stmt* store) { return root_variable(std::get<Assign>(store->node).place)->name; };
  for (size_t next = lost; next < (for_good ? stores.size() : lost + 1); ++next) {
    auto& store = std::get<Assign>(stores[next]->node);
    if (target_of(stores[next]) == target_of(stores[lost])) store.value = store.place;
  }
  Interpretation run = interpret(program);
  if (run.defined()) return run;
  // It was the first store. Shared memory that nothing has written mostly holds zeros.
  Expr& value = std::get<Assign>(stores[lost]->node).value;
  value = constant(value.type.scalar, 0);
  return interpret(program);
}

// Threads may each have lost another store.
bool lost_stores_explain(Program program, std::vector<WrongValue> unexplained) {
  const size_t count = std::min(shared_stores(program).size(), kMostStoresTried);
  for (size_t lost = 0; lost < count; ++lost) {
    for (const bool for_good : {false, true}) {
      const Interpretation run = without_store(program, lost, for_good);
      if (!run.defined()) continue;
      std::erase_if(unexplained, [&](const WrongValue& value) { return value.in(run.outputs) == value.actual; });
      if (unexplained.empty()) return true;
    }
  }
  return false;
}

}  // namespace

std::string symptom_of(const Program& program, const Outputs& actual) {
  const std::vector<WrongValue> wrong = wrong_values(program, actual);
  if (wrong.empty()) return "";
  std::string at_zero = symptom_at_zero(program, wrong.front());
  const auto is_alike = [&](const WrongValue& value) { return symptom_at_zero(program, value) == at_zero; };
  if (!at_zero.empty() && std::ranges::all_of(wrong, is_alike)) return at_zero;
  return lost_stores_explain(program, wrong) ? "as if writes to shared memory were lost" : "";
}

}  // namespace warpdiff
