// Tensor cores, and the moves that feed them.
#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/handovers.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

constexpr uint32_t kMatrixSlotBytes = 16;

Tile published_matrices(Context& context, const Parameter& like) {
  const Tile tile = shared_tile(context, 1, context.block_size(), kMatrixSlotBytes);
  wait_for_earlier_readers(context);
  fill_slot(context, tile, word(0), permuted_thread(context), like);
  add_barrier(context);
  return tile;
}

std::vector<Expr> load_matrices(Context& context, const Tile& tile, const IntrinsicRow& load) {
  return add_intrinsic(context, load, {slot_of(context, tile, word(0), any_slot(context, tile))});
}

void move_matrices(Context& context) {
  const Tile tile = published_matrices(context, {});
  std::vector<Expr> loaded = load_matrices(context, tile, pick_row(context, Role::kMatrixLoad));
  absorb_all(context, loaded);
  if (!has_row(context, Role::kMatrixStore) || context.rng.percent(45)) return;
  const IntrinsicRow& store = pick_row(context, Role::kMatrixStore);
  add_barrier(context);
  loaded.resize(std::min<size_t>(context.rng.below(loaded.size() + 1), store.parameters.size() - 1));
  loaded.insert(loaded.begin(), slot_of(context, tile, word(0), permuted_thread(context)));
  add_for_effect(context, store, std::move(loaded));
  add_barrier(context);
  read_stage(context, tile, word(0));
}

// A chain of at most six products into the same sums, which keeps them exact. `factors` gives the first operands.
void accumulate_products(Context& context, const IntrinsicRow& row, const std::function<std::vector<Expr>()>& factors,
                         const std::optional<Expr>& memory = {}) {
  const size_t first_sum = row.parameters.size() - row.results.size() - (memory ? 1 : 0);
  std::vector<Expr> sums;
  for (const Scalar type : row.results) {
    sums.push_back(context.declare_local('a', {type}));
    // Many sums mostly start alike.
    context.assign(sums.back(), sums.size() > 2 && context.rng.percent(70)
                                    ? sums[context.rng.below(2)]
                                    : draw_operand(context, row.parameters[first_sum]));
  }
  const auto multiply = [&] {
    std::vector<Expr> operands = factors();
    while (operands.size() < first_sum) {
      const Parameter& factor = row.parameters[operands.size()];
      // As the padding of a matrix that is too small.
      const bool is_zero = context.rng.percent(context.swarm.known_percent / 3);
      operands.push_back(is_zero ? constant(factor.value.type, 0) : draw_operand(context, factor));
    }
    operands.insert(operands.end(), sums.begin(), sums.end());
    if (memory) operands.push_back(*memory);
    context.append({Intrinsic{&row, std::move(operands), sums}});
  };
  if (in_whole_block(context) && can_make_trips(context) && context.rng.percent(50)) {
    add_trips(context, draw_trip_count(context), [&](const Expr&) {
      multiply();
      add_other_work(context);
    });
  } else {
    multiply();
    add_other_work(context);
  }
  if (context.chance(Feature::kBranches, 25)) {
    context.append({If{uniform_condition(context), nested(context, context.frame.convergence, multiply)}});
  } else if (context.rng.percent(30)) {
    multiply();
  }
  absorb_all(context, sums);
}

void multiply_matrices(Context& context) {
  const IntrinsicRow& row = pick_row(context, Role::kMatrixProduct,
                                     [](const IntrinsicRow& one) { return one.feature == Feature::kTensorCores; });
  const Parameter& a = row.parameters[0];
  const RowTest gives_part_of_a = [&](const IntrinsicRow& load) {
    const size_t last = load.results.size() - 1;
    return a.value.type == Scalar::kU32 && last + row.results.size() < row.parameters.size() &&
           row.parameters[last].set_bits == a.set_bits;
  };
  if (!has_room_for_tiles(context) || !has_row(context, Role::kMatrixLoad, gives_part_of_a) ||
      context.rng.percent(30)) {
    return accumulate_products(context, row, [] { return std::vector<Expr>(); });
  }
  const Tile tile = published_matrices(context, a);
  const IntrinsicRow& load = pick_row(context, Role::kMatrixLoad, gives_part_of_a);
  accumulate_products(context, row, [&] { return load_matrices(context, tile, load); });
}

void multiply_in_warp_group(Context& context) {
  const IntrinsicRow& row =
      pick_row(context, Role::kMatrixProduct, [](const IntrinsicRow& one) { return one.feature == Feature::kWgmma; });
  const Parameter& b = row.parameters.back();
  const Tile tile = shared_tile(context, 1, context.block_size(), std::max(b.bytes / context.block_size(), 4U));
  wait_for_earlier_readers(context);
  fill_slot(context, tile, word(0), permuted_thread(context), b);
  add_for_effect(context, "@fence_proxy_async");
  add_barrier(context);
  accumulate_products(
      context, row, [] { return std::vector<Expr>(); }, slot_of(context, tile, word(0), word(0)));
}

constexpr auto kMatrixRules = std::to_array<Rule>({
    {"matrix moves", Feature::kMatrixMoves, 12, 5,
     [](const Context& context) { return has_room_for_tiles(context) && in_whole_warps(context); }, move_matrices},
    {"matrix product", Feature::kTensorCores, 14, 5, in_whole_warps, multiply_matrices},
    {"warp group product", Feature::kWgmma, 14, 8,
     [](const Context& context) { return has_room_for_tiles(context) && context.block_size() % kWarpGroupSize == 0; },
     multiply_in_warp_group},
});

}  // namespace

std::span<const Rule> matrix_rules() { return kMatrixRules; }

}  // namespace warpdiff::gen
