#include "generator/sweep/context_sweep.h"

#include <algorithm>

#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace {

constexpr uint64_t kVisitsInKernel = 48;
constexpr uint64_t kContextStream = 0xc047;  // Keeps these draws apart from those of other kernels of the same index.

}  // namespace

ContextSweep::ContextSweep(const GenerationOptions& options) : allowed_(options.allowed) {
  for (const auto& [kind, junction] : junctions_for(options)) {
    sockets_.insert(sockets_.end(), junction.sockets.begin(), junction.sockets.end());
  }
  for (const SweepContext& context : all_contexts()) {
    if (context.feature == Feature::kCore || allowed_.has(context.feature)) contexts_.push_back(&context);
  }
}

uint64_t ContextSweep::kernels_a_pass() const { return (visit_count() + kVisitsInKernel - 1) / kVisitsInKernel; }

std::vector<ContextSweep::Visit> ContextSweep::visits_in(uint64_t index) const {
  const uint64_t stride = golden_stride(visit_count());
  const uint64_t first = index % kernels_a_pass() * kVisitsInKernel;
  std::vector<Visit> visits;
  for (uint64_t step = first; step < std::min(first + kVisitsInKernel, visit_count()); ++step) {
    const uint64_t number = step * stride % visit_count();
    const auto sides = static_cast<Sides>((scramble(number) % kSideKinds + index / kernels_a_pass()) % kSideKinds);
    visits.push_back({contexts_[number / sockets_.size()], {sockets_[number % sockets_.size()], sides}});
  }
  return visits;
}

Program ContextSweep::kernel(uint64_t index, const FamiliesLeftOut& left_out) const {
  Draft draft(combine(kContextStream, index), allowed_, left_out);
  for (const auto& [context, placement] : visits_in(index)) context->add(draft, placement);
  return std::move(draft).finish();
}

}  // namespace warpdiff
