#include "generator/ir/atomic_op.h"

#include <algorithm>

namespace warpdiff {
namespace {

bool less(Scalar type, Word left, Word right) {
  return is_signed(type) ? to_integer(left, type) < to_integer(right, type) : left < right;
}

constexpr std::string_view kMultiplyByCas = R"(template <typename T>
__device__ T atomic_multiply(T* address, T factor) {
  T seen = 0, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(address, assumed, assumed * factor);
  } while (seen != assumed);
  return seen;
})";

std::vector<AtomicOp> make_rows() {
  using enum Scalar;
  const std::vector<Scalar> usual = {kI32, kU32, kU64};
  const std::vector<Scalar> ordered = {kI32, kU32, kI64, kU64};
  return {
      {"add", "atomicAdd", "", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old + x; }},
      {"sub", "atomicSub", "", {kI32, kU32}, 1, true, [](Scalar, Word old, Word x, Word) { return old - x; }},
      {"min", "atomicMin", "", ordered, 1, true,
       [](Scalar type, Word old, Word x, Word) { return less(type, x, old) ? x : old; }},
      {"max", "atomicMax", "", ordered, 1, true,
       [](Scalar type, Word old, Word x, Word) { return less(type, old, x) ? x : old; }},
      {"and", "atomicAnd", "", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old & x; }},
      {"or", "atomicOr", "", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old | x; }},
      {"xor", "atomicXor", "", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old ^ x; }},
      {"inc",
       "atomicInc",
       "",
       {kU32},
       1,
       false,
       [](Scalar, Word old, Word limit, Word) { return old >= limit ? 0 : old + 1; }},
      {"dec",
       "atomicDec",
       "",
       {kU32},
       1,
       false,
       [](Scalar, Word old, Word limit, Word) { return old == 0 || old > limit ? limit : old - 1; }},
      {"exch", "atomicExch", "", usual, 1, false, [](Scalar, Word, Word x, Word) { return x; }},
      {"cas", "atomicCAS", "", usual, 2, false,
       [](Scalar, Word old, Word expected, Word x) { return old == expected ? x : old; }},
      {"cas_mul",
       "atomic_multiply",
       kMultiplyByCas,
       {kU32, kU64},
       1,
       true,
       [](Scalar, Word old, Word x, Word) { return old * x; }},
  };
}

}  // namespace

std::span<const AtomicOp> all_atomic_ops() {
  static const std::vector<AtomicOp> rows = make_rows();
  return rows;
}

const AtomicOp* find_atomic_op(std::string_view name) {
  const auto rows = all_atomic_ops();
  const auto row = std::ranges::find(rows, name, &AtomicOp::name);
  return row == rows.end() ? nullptr : &*row;
}

}  // namespace warpdiff
