// Mutators that change where values are kept.
#include "generator/edit/locals.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/mutate/mutators.h"

namespace warpdiff::mutation {
namespace {

constexpr size_t kLargestMovedTable = 512;

bool is_mentioned_in(const Function& function, const std::string& name) {
  return std::ranges::any_of(function.body, [&](const Stmt& stmt) { return mentions(stmt, name); });
}

bool only_kernel_mentions(const Program& program, const std::string& name) {
  return std::ranges::none_of(program.functions, [&](const Function& other) { return is_mentioned_in(other, name); });
}

// Gives how many there were.
int replace_all(Function& function, const Expr& old, const Expr& replacement) {
  int count = 0;
  for_each_stmt(function.body, [&](Stmt& stmt) {
    for_each_own_node(stmt, [&](Expr& expr) {
      if (expr != old) return;
      expr = replacement;
      ++count;
    });
  });
  return count;
}

bool is_table(const Variable& global) {
  return global.storage == Storage::kConstant || global.storage == Storage::kHostConstant ||
         (global.storage == Storage::kBuffer && global.is_const);
}

// The one element of its array that the kernel uses, if each thread has its own. Otherwise nothing.
std::optional<Expr> sole_element(Program& program, const Variable& array) {
  if (!array.type.is_array() || !array.type.element().is_scalar()) return std::nullopt;
  const Expr whole = variable(array);
  const Expr cell = array.storage == Storage::kLocal ? element(whole, 0) : element(whole, builtin(Builtin::kThread));
  const bool is_sole = replace_all(program.kernel, cell, cell) == replace_all(program.kernel, whole, whole);
  return is_sole && only_kernel_mentions(program, array.name) ? std::optional(cell) : std::nullopt;
}

}  // namespace

// Among the source, the host's constant memory and global memory.
bool move_table(MutationContext& mutation, const ProgramPoint& position) {
  Program& program = mutation.program;
  for (Variable& global : program.globals) {
    if (!is_table(global) || !mentions(position.stmt(), global.name)) continue;
    const Storage storage = mutation.rng().pick({Storage::kConstant, Storage::kHostConstant, Storage::kBuffer});
    if (storage == global.storage || size_of(program, global.type) > kLargestMovedTable) continue;
    if (storage == Storage::kBuffer || global.storage == Storage::kBuffer) {
      // A pointer to it could be asked for its space.
      const bool can_move = mutation.allows(Feature::kTables) && global.type.extents.size() == 1 &&
                            only_kernel_mentions(program, global.name) && Uses(program.kernel).is_plain(global.name);
      if (!can_move) continue;
    }
    global.storage = storage;
    global.is_const = storage == Storage::kBuffer;
    global.is_restrict = false;
    return true;
  }
  return false;
}

// A variable of the kernel becomes volatile, an element of a local array, or the thread's cell of shared memory.
bool move_to_memory(MutationContext& mutation, const ProgramPoint& position) {
  if (!mutation.is_kernel(position) || position.assigned.empty()) return false;
  Function& kernel = *position.function;
  Variable& local = kernel.locals[mutation.rng().pick(position.assigned)];
  const Feature home = mutation.rng().pick({Feature::kVolatile, Feature::kArrays, Feature::kShared, Feature::kShared});
  if (!mutation.allows(home) || local.is_volatile || !Uses(kernel).is_plain(local.name)) return false;
  if (home == Feature::kVolatile) return local.is_volatile = true;
  // A call needs a place with constant indices.
  bool needs_fixed_place = false;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    const auto* assign = std::get_if<Assign>(&stmt.node);
    needs_fixed_place |= assign != nullptr && assign->place.name == local.name && assign->value.is_call();
  });
  if (needs_fixed_place) return false;
  const Expr old = variable(local);
  if (home == Feature::kArrays) {
    replace_all(kernel, old, element(new_local(mutation.program, kernel, array_of(old.type, 2)), 0));
    return true;
  }
  Program& program = mutation.program;
  program.globals.push_back({.name = mutation.context.new_name('s'),
                             .type = array_of(old.type, program.shape.block_size()),
                             .storage = Storage::kShared});
  replace_all(kernel, old, element(variable(program.globals.back()), builtin(Builtin::kThread)));
  return true;
}

bool move_to_register(MutationContext& mutation, const ProgramPoint& position) {
  const auto* assign = std::get_if<Assign>(&position.stmt().node);
  if (assign == nullptr || !mutation.is_kernel(position)) return false;
  Function& kernel = *position.function;
  const std::string& name = base_name(assign->place);
  Variable* local = find_named(kernel.locals, name);
  if (local != nullptr && std::exchange(local->is_volatile, false)) return true;
  const Variable* array = find_variable(mutation.program, kernel, name);
  if (array == nullptr || !(local != nullptr || is_shared(array->storage))) return false;
  const std::optional<Expr> cell = sole_element(mutation.program, *array);
  if (!cell || !Uses(kernel).is_plain(name)) return false;
  replace_all(kernel, *cell, new_local(mutation.program, kernel, cell->type));
  return true;
}

bool change_register_limit(MutationContext& mutation, const ProgramPoint& /*position*/) {
  Program& program = mutation.program;
  if (!mutation.allows(Feature::kRegisters) || !mutation.context.swarm.target.meets(kMaxRegistersNeeds)) return false;
  if (has_children(program)) return false;  // Its limit is a flag of the build.
  program.max_registers = program.max_registers > 0 ? 0 : mutation.rng().pick({24, 32, 40});
  program.resident_blocks = 0;
  return true;
}

}  // namespace warpdiff::mutation
