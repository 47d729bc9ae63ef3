#include "generator/gen/handovers.h"

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"

namespace warpdiff::gen {
namespace {

constexpr int kMostTrips = 5;

Expr is_first_thread() { return compute("eq", {builtin(Builtin::kThread), word(0)}); }

}  // namespace

Expr new_mbarriers(Context& context, const std::vector<uint32_t>& arrivals, bool counts_bytes) {
  const Expr mbarriers =
      context.declare_global('s', {.type = array_of({Scalar::kU64}, arrivals.size()), .storage = Storage::kShared});
  add_under(context, is_first_thread(), [&] {
    for (uint32_t index = 0; index < arrivals.size(); ++index) {
      add_for_effect(context, "@mbarrier_init", {element(mbarriers, index), word(arrivals[index])});
    }
    if (counts_bytes) add_for_effect(context, "@fence_proxy_async");
  });
  return mbarriers;
}

void retire_mbarriers(Context& context, const Expr& mbarriers, size_t count) {
  if (!may_run_again(context)) return;
  add_under(context, is_first_thread(), [&] {
    for (uint32_t index = 0; index < count; ++index)
      add_for_effect(context, "@mbarrier_inval", {element(mbarriers, index)});
  });
}

void wait_on_mbarrier(Context& context, const Expr& mbarrier, const Expr& parity, bool has_remote_parties) {
  const RowTest sees_them = [=](const IntrinsicRow& row) {
    return !has_remote_parties || row.effects.scope != MemoryScope::kBlock;
  };
  add_for_effect(context, pick_row(context, Role::kMbarrierWait, sees_them), {mbarrier, parity});
}

bool can_make_trips(const Context& context) {
  return can_loop(context) && context.frame.repeats * kMostTrips <= kMaxRepeats / 4;
}

Expr draw_trip_count(Context& context) {
  if (context.rng.percent(35)) return word(context.rng.between(2, kMostTrips));
  const Expr count = context.declare_local('n', {Scalar::kU32});
  context.assign(count,
                 compute("add", {compute("and", {uniform_expression(context, Scalar::kU32, 0), word(3)}), word(2)}));
  return count;
}

void add_trips(Context& context, const Expr& count, const std::function<void(const Expr& trip)>& fill) {
  Loop loop = {.form = context.rng.pick({Loop::Form::kFor, Loop::Form::kFor, Loop::Form::kDo}),
               .start = constant(Scalar::kI32, 0),
               .limit = convert(count, Scalar::kI32)};
  if (context.chance(Feature::kUnroll, 80)) loop.unroll = context.rng.pick({1, 1, 1, 2, 0});
  const Convergence together = context.frame.convergence.within_warps();
  add_counted_loop(context, std::move(loop), kMostTrips, [&](const Expr& counter) {
    const Temporarily flow(context.frame.convergence, together);
    fill(convert(counter, Scalar::kU32));
  });
}

void add_other_work(Context& context) {
  if (context.rng.percent(40))
    splice(context, nested_statements(context, context.frame.convergence.within_warps(), context.rng.between(1, 3)));
}

}  // namespace warpdiff::gen
