#include "generator/sweep/memory_access.h"

#include "generator/ir/build.h"

namespace warpdiff::memory_sweep {
namespace {

AccessKind kind_of(const IntrinsicRow& row) {
  if (row.role == Role::kAtomic) return AccessKind::kAtomic;
  if (row.feature == Feature::kCacheHints) return AccessKind::kCached;
  if (row.feature == Feature::kMemoryOrders || row.name.find("volatile") != std::string::npos)
    return AccessKind::kVolatileOrOrdered;
  if (row.helpers.back().find("memcpy") == std::string::npos) return AccessKind::kPtx;
  return row.parameters[0].alignment < row.parameters[0].bytes ? AccessKind::kUnalignedView : AccessKind::kView;
}

bool suits(const IntrinsicRow& row, bool is_store, const OwnBytes& own) {
  const Parameter& memory = row.parameter(0);
  const bool is_atomic = row.role == Role::kAtomic && row.effects.convergence == Group::kThread;
  return (is_atomic || row.role == (is_store ? Role::kStore : Role::kLoad)) && (memory.spaces & only(own.space)) != 0 &&
         !memory.is_constant && memory.bytes <= own.size &&
         (!memory.is_typed || memory.value.type == own.array.type.scalar);
}

Expr scaled_offset(const Expr& offset, uint32_t factor) {
  if (offset.kind == Expr::Kind::kConstant) return constant(Scalar::kI32, offset.bits * factor);
  return factor == 1 ? offset : binary("mul", offset, constant(Scalar::kU32, factor));
}

}  // namespace

Access draw_access(AccessKind kind, bool is_store, const OwnBytes& own, const GenerationOptions& options, Rng& rng) {
  if (kind == AccessKind::kByte) return {nullptr, is_store, 1, 1};
  std::vector<const IntrinsicRow*> rows;
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (!suits(row, is_store, own) || kind_of(row) != kind) continue;
    if (options.target.meets(row.needs) && options.allowed.has_all(features_of(row))) rows.push_back(&row);
  }
  const uint32_t size = bytes_of(own.array.type.scalar);
  if (rows.empty()) return {nullptr, is_store, size, size};
  const IntrinsicRow* row = rng.pick(rows);
  return {row, is_store, row->parameters[0].bytes, row->parameters[0].alignment};
}

Expr Writer::new_local(const Type& type) const {
  return variable(function.locals.emplace_back(Variable{"v" + std::to_string(function.locals.size()), type}));
}

std::vector<Expr> Writer::add(const Access& access, const OwnBytes& own, const Expr& offset, Rng& rng) const {
  const uint32_t size = bytes_of(own.array.type.scalar);
  const bool is_whole = access.alignment >= size || (offset.kind == Expr::Kind::kConstant && access.row != nullptr &&
                                                     offset.bits * access.alignment % size == 0);
  const Expr place = !is_whole ? Expr{.kind = Expr::Kind::kByte,
                                      .type = {Scalar::kU8},
                                      .operands = {own.array, scaled_offset(offset, access.alignment)}}
                     : access.alignment >= size
                         ? element(own.array, scaled_offset(offset, access.alignment / size))
                         : element(own.array, static_cast<uint32_t>(offset.bits * access.alignment / size));
  if (access.row == nullptr && access.is_store) {
    block->push_back({Assign{place, value(place.type.scalar)}});
    return {};
  }
  if (access.row == nullptr) {
    const Expr loaded = new_local(place.type);
    block->push_back({Assign{loaded, place}});
    return {loaded};
  }
  Intrinsic call = {access.row, {place}};
  for (const Parameter& parameter : std::span(access.row->parameters).subspan(1)) {
    if (parameter.kind == Parameter::Kind::kValue) {
      call.operands.push_back(value(parameter.value.type));
      continue;
    }
    const auto is_policy = [](const IntrinsicRow& row) { return row.role == Role::kPolicy ? 1 : 0; };
    call.operands.push_back(new_local({Scalar::kU64}));
    block->push_back({Intrinsic{&rng.weighted(all_intrinsics(), is_policy), {}, {call.operands.back()}}});
  }
  // An atomic that stands for a store drops its result.
  if (!access.is_store) {
    for (const Scalar type : access.row->results) call.results.push_back(new_local({type}));
  }
  block->push_back({call});
  return call.results;
}

}  // namespace warpdiff::memory_sweep
