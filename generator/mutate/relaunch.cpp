#include "generator/mutate/relaunch.h"

#include <bit>

#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/gen/known_range.h"
#include "generator/ir/layout.h"
#include "generator/mutate/tree.h"

namespace warpdiff::mutation {
namespace {

using gen::compute;
using gen::word;
using enum Expr::Kind;

constexpr Shape kFullLaunch = {.blocks = 64, .block = {64, 1, 1}};
constexpr uint32_t kMostBlocks = 128;
// A longer buffer is a table, or has a place for each thread.
constexpr uint32_t kLongestRow = 24;
constexpr int kMostTrips = 7;

// Whether the threads of a block work together, so that its size and their common values matter.
bool cooperates(const Program& program) {
  return has_collectives(program) || shared_bytes(program) > 0 || program.shape.cluster > 1;
}

// Whether more threads would race for it.
bool is_tied_to_launch(const Variable& global) {
  return global.storage == Storage::kDevice ||
         (global.storage == Storage::kBuffer && !global.is_const && global.type.extents[0] > kLongestRow);
}

// Whether its value may be a new one. A counter's is as before, once the loop is bounded.
bool may_have_changed(const Expr& index, const Names& counters) {
  return any_node(index, [&](const Expr& node) {
    return node.kind == kBuiltin || (node.kind == kVariable && !counters.contains(node.name));
  });
}

void keep_in_bounds(Expr& index, uint32_t extent) {
  if (known_range(index).within({0, extent - 1})) return;
  index = compute("and", {convert(std::move(index), Scalar::kU32), word(std::bit_floor(extent) - 1)});
}

void keep_short(Expr& bound) {
  const Interval range = known_range(bound);
  if (range.high - range.low <= static_cast<int>(kMostBlocks) * 8) return;
  bound = compute("and", {std::move(bound), constant(Scalar::kI32, kMostTrips)});
}

void add_guards(const Program& program, Function& function, bool keeps_block, Rng& rng) {
  Names counters;
  for_each_stmt(function.body, [&](Stmt& stmt) {
    if (auto* loop = std::get_if<Loop>(&stmt.node)) {
      counters.insert(loop->counter);
      keep_short(loop->start);
      keep_short(loop->limit);
    }
    for_each_own_node(stmt, [&](Expr& expr) {
      for (size_t position = 0; is_application(expr) && position < expr.operands.size(); ++position) {
        const Operand& wanted = expr.op->operands[position];
        if (wanted.domain.kind == Domain::Kind::kAny) continue;
        expr.operands[position] = guarded(std::move(expr.operands[position]), {wanted.type, wanted.domain}, rng);
      }
      if (expr.kind != kIndex || !expr.operands[0].type.is_array()) return;
      const Expr& whole = expr.operands[0];
      const Variable* root = find_variable(program, function, base_name(whole));
      if (root == nullptr || (keeps_block && is_shared(root->storage))) return;
      const uint32_t extent = (whole.kind == kVariable ? root->type : whole.type).extents[0];
      if (may_have_changed(expr.operands[1], counters)) keep_in_bounds(expr.operands[1], extent);
    });
  });
}

}  // namespace

void relaunch(Program& program, Rng& rng) {
  const bool keeps_block = cooperates(program);
  const uint32_t blocks =
      keeps_block ? std::min(kFullLaunch.threads() / program.shape.block_size(), kMostBlocks) : kFullLaunch.blocks;
  const bool is_small =
      keeps_block ? program.shape.blocks * 2 <= blocks : program.shape.threads() * 2 <= kFullLaunch.threads();
  if (!is_small || any_stmt(program, is_rationed) || std::ranges::any_of(program.globals, is_tied_to_launch)) return;
  if (!keeps_block) {
    program.shape = kFullLaunch;
    program.resident_blocks = std::min(program.resident_blocks, 8);
  }
  program.shape.blocks = round_up(blocks, program.shape.cluster);
  for (Variable& global : program.globals) {
    const bool is_common_input =
        global.storage == Storage::kBuffer && global.is_const && (keeps_block || global.type.extents[0] > kLongestRow);
    if (is_common_input || (global.storage != Storage::kBuffer && global.storage != Storage::kRow)) continue;
    global.storage = Storage::kRow;
    if (global.is_const || global.fill != Fill{}) global.fill = {.seed = rng.next()};
  }
  for_each_function(program, [&](Function& function) { add_guards(program, function, keeps_block, rng); });
}

}  // namespace warpdiff::mutation
