#include "generator/emit/libraries.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/emit/expression.h"
#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/ops/small_floats.h"

namespace warpdiff::emitter {
namespace {

struct Counterpart {
  std::string_view row;  // Its name, or that without its type.
  std::string_view function;
};

constexpr auto kHalfFunctions = std::to_array<Counterpart>({{"ptx_add_rn", "__hadd{}_rn"},
                                                            {"ptx_sub_rn", "__hsub{}_rn"},
                                                            {"ptx_mul_rn", "__hmul{}_rn"},
                                                            {"ptx_fma_rn", "__hfma{}"}});

constexpr auto kAtomicMethods = std::to_array<Counterpart>({
    {"@atomic_add", "fetch_add"},
    {"@atomic_sub", "fetch_sub"},
    {"@atomic_and", "fetch_and"},
    {"@atomic_or", "fetch_or"},
    {"@atomic_xor", "fetch_xor"},
    {"@atomic_min", "fetch_min"},
    {"@atomic_max", "fetch_max"},
    {"@atomic_exch", "exchange"},
});

constexpr auto kGroupReductions = std::to_array<Counterpart>({
    {"reduce_add", "plus"},
    {"reduce_min", "less"},
    {"reduce_max", "greater"},
    {"reduce_and", "bit_and"},
    {"reduce_or", "bit_or"},
    {"reduce_xor", "bit_xor"},
});

constexpr auto kCubReductions = std::to_array<Counterpart>(
    {{"reduce_add.u32", "a + b"}, {"reduce_xor.u32", "a ^ b"}, {"reduce_max.i32", "a < b ? b : a"}});

// More than the barrier and CUB's storage take.
constexpr size_t kLibrarySharedBytes = 2048;

template <size_t kCount>
std::string_view counterpart_of(const std::array<Counterpart, kCount>& table, std::string_view row) {
  const auto* found = std::ranges::find(table, row, &Counterpart::row);
  return found == table.end() ? "" : found->function;
}

std::string half_operation(const Op& op) {
  const std::string_view family = op.family();
  const std::string_view function = counterpart_of(kHalfFunctions, family.substr(0, family.rfind('_')));
  if (function.empty()) return "";
  const bool is_brain = op.format == &ops::kBf16;
  const std::string_view lanes = op.result == Scalar::kU32 ? "2" : "";
  std::vector<std::string> operands;
  while (operands.size() < op.operands.size()) {
    operands.push_back(
        fmt::format("cpp::bits_as<{}{}>(${})", is_brain ? "__nv_bfloat16" : "__half", lanes, operands.size()));
  }
  return fmt::format("cpp::half_bits<{}>({}({}), {:#x})", info(op.result).cuda,
                     fmt::format(fmt::runtime(function), lanes), fmt::join(operands, ", "), is_brain ? 0x7f80 : 0x7c00);
}

// The libraries' collectives want every thread of the block, and some shared memory.
bool suits_collectives(const Program& program) {
  return !has_children(program) && !program.returns_before_barriers && program.shape.block_size() % 32 == 0 &&
         shared_bytes(program) + kLibrarySharedBytes <= kMaxSharedBytes;
}

bool uses_barrier_object(const Program& program) {
  bool has_barrier = false;
  if (!program.is_spelled(Spelling::kCudaBarrier)) return false;
  for_each_intrinsic(program, [&](const Intrinsic& one) { has_barrier |= one.row->name == "@syncthreads"; });
  return has_barrier && suits_collectives(program);
}

bool is_for_whole_warp(const Intrinsic& intrinsic) {
  return intrinsic.row->feature == Feature::kWarp && !intrinsic.operands.empty() &&
         intrinsic.operands[0].kind == Expr::Kind::kConstant && intrinsic.operands[0].bits == low_mask(32);
}

// `warp` is made in the kernel's prologue, since partitioning takes the whole block.
std::string tile_method(const Intrinsic& intrinsic) {
  if (!is_for_whole_warp(intrinsic)) return "";
  const std::string& name = intrinsic.row->name;
  const std::string family = name.substr(0, name.find('.'));
  if (family.starts_with("shfl")) return intrinsic.operands[3].bits == 0 ? fmt::format("warp.{}($1, $2)", family) : "";
  if (family == "ballot" || family == "match_any") return fmt::format("warp.{}($1)", family);
  if (family == "any" || family == "all") return fmt::format("(bool)warp.{}($1)", family);
  const std::string_view step = counterpart_of(kGroupReductions, family);
  if (step.empty()) return "";
  return fmt::format("cooperative_groups::reduce(warp, $1, cooperative_groups::{}<{}>())", step,
                     info(intrinsic.row->results[0]).cuda);
}

std::string cub_primitive(const Shape& shape, const Intrinsic& intrinsic) {
  if (intrinsic.row->name == "syncthreads_count.bool")
    return fmt::format("({})cpp::block_count<{}>($0)", info(intrinsic.row->results[0]).cuda,
                       fmt::join(shape.block, ", "));
  const std::string_view step = counterpart_of(kCubReductions, intrinsic.row->name);
  if (step.empty() || !is_for_whole_warp(intrinsic)) return "";
  return fmt::format("cpp::warp_total<{}>({}, $1, [](auto a, auto b) {{ return {}; }})", shape.block_size() / 32,
                     thread_in_block(shape).text, step);
}

}  // namespace

std::string library_operation(const Program& program, const Op& op) {
  if (op.feature == Feature::kHalf && program.is_spelled(Spelling::kHalfTypes)) return half_operation(op);
  if (!program.is_spelled(Spelling::kStdBits) || (op.family() != "popc" && op.family() != "clz")) return "";
  return fmt::format("cuda::std::{}(({})$0)", op.family() == "popc" ? "popcount" : "countl_zero",
                     info(bits_of(op.operands[0].type) == 64 ? Scalar::kU64 : Scalar::kU32).cuda);
}

std::string library_intrinsic(const Program& program, const Function& around, const Intrinsic& intrinsic) {
  if (program.spellings.empty()) return "";
  const IntrinsicRow& row = *intrinsic.row;
  if (const std::string_view method = counterpart_of(kAtomicMethods, row.name); !method.empty()) {
    if (!program.is_spelled(Spelling::kAtomicRef)) return "";
    return fmt::format("cuda::atomic_ref<{}, cuda::thread_scope_device>(*$0).{}($1, cuda::memory_order_relaxed)",
                       info(row.parameters[0].value.type).cuda, method);
  }
  if (!suits_collectives(program)) return "";
  const bool has_groups = program.is_spelled(Spelling::kCooperativeGroups);
  if (row.name == "@syncthreads") {
    // Code after __syncthreads may count on whole warps.
    if (program.is_spelled(Spelling::kCudaBarrier)) return "cpp::block_barrier().arrive_and_wait(), __syncwarp()";
    return has_groups ? "cooperative_groups::this_thread_block().sync()" : "";
  }
  std::string pattern = program.is_spelled(Spelling::kCub) ? cub_primitive(program.shape, intrinsic) : "";
  return pattern.empty() && has_groups && &around == &program.kernel ? tile_method(intrinsic) : pattern;
}

std::string library_prologue(const Program& program) {
  if (program.spellings.empty()) return "";
  bool needs_tile = false;
  for_each_stmt(program.kernel.body, [&](const Stmt& stmt) {
    const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
    const std::string method = intrinsic != nullptr ? tile_method(*intrinsic) : "";
    needs_tile |= !method.empty() && library_intrinsic(program, program.kernel, *intrinsic) == method;
  });
  std::string text;
  if (needs_tile)
    text += "  auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());\n";
  if (!uses_barrier_object(program)) return text;
  return text + fmt::format("  if ({} == 0) init(&cpp::block_barrier(), {});\n  __syncthreads();\n",
                            thread_in_block(program.shape).text, block_size(program.shape).text);
}

bool is_std_array(const Program& program, const Variable& local, bool is_only_indexed) {
  return program.is_spelled(Spelling::kStdArrays) && is_only_indexed && local.type.extents.size() == 1 &&
         !local.is_volatile && local.alignment == 0;
}

}  // namespace warpdiff::emitter
