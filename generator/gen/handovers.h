#pragma once

#include "generator/gen/tiles.h"

// What the rules share in which threads hand tiles to each other.
namespace warpdiff::gen {

// So many mbarriers that expect so many arrivals each. One thread sets them up, so a barrier must follow.
Expr new_mbarriers(Context& context, const std::vector<uint32_t>& arrivals, bool counts_bytes = false);
// After a barrier. They may be set up again then.
void retire_mbarriers(Context& context, const Expr& mbarriers, size_t count);
void wait_on_mbarrier(Context& context, const Expr& mbarrier, const Expr& parity, bool has_remote_parties = false);

// Whether add_trips() fits here.
bool can_make_trips(const Context& context);
// A u32 from 2 to 5 that is the same in the whole block.
Expr draw_trip_count(Context& context);
// A loop that all threads here go round together. `fill` gets the trip as a u32.
void add_trips(Context& context, const Expr& count, const std::function<void(const Expr& trip)>& fill);
// Now and then, ordinary statements that leave the block's barriers alone.
void add_other_work(Context& context);

}  // namespace warpdiff::gen
