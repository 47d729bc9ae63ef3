#include "generator/intrinsics/updates.h"

namespace warpdiff::intrinsics {
namespace {

bool less(Scalar type, Word left, Word right) {
  return is_signed(type) ? to_integer(left, type) < to_integer(right, type) : left < right;
}

std::vector<Update> make_updates() {
  const std::vector<Scalar> usual = {kU32, kI32, kU64};
  const std::vector<Scalar> ordered = {kU32, kI32, kU64, kI64};
  // clang-format off
  return {
      {"add", "atomicAdd", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old + x; }, "old + x"},
      {"sub", "atomicSub", {kU32, kI32}, 1, true, [](Scalar, Word old, Word x, Word) { return old - x; }, "old - x"},
      {"min", "atomicMin", ordered, 1, true,
       [](Scalar t, Word old, Word x, Word) { return less(t, x, old) ? x : old; }, "(T)x < (T)old ? x : old"},
      {"max", "atomicMax", ordered, 1, true,
       [](Scalar t, Word old, Word x, Word) { return less(t, old, x) ? x : old; }, "(T)old < (T)x ? x : old"},
      {"and", "atomicAnd", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old & x; }, "old & x"},
      {"or", "atomicOr", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old | x; }, "old | x"},
      {"xor", "atomicXor", usual, 1, true, [](Scalar, Word old, Word x, Word) { return old ^ x; }, "old ^ x"},
      {"inc", "atomicInc", {kU32}, 1, false,
       [](Scalar, Word old, Word top, Word) { return old >= top ? 0 : old + 1; }, "old >= x ? 0 : old + 1"},
      {"dec", "atomicDec", {kU32}, 1, false,
       [](Scalar, Word old, Word top, Word) { return old == 0 || old > top ? top : old - 1; }, "old == 0 || old > x ? x : old - 1"},
      {"exch", "atomicExch", usual, 1, false, [](Scalar, Word, Word x, Word) { return x; }, "x"},
      {"cas", "atomicCAS", usual, 2, false, [](Scalar, Word old, Word test, Word x) { return old == test ? x : old; }},
      {"cas_mul", "atomic_multiply", {kU32, kU64}, 1, true, [](Scalar, Word old, Word x, Word) { return old * x; }},
  };
  // clang-format on
}

}  // namespace

std::string Update::ptx(Scalar type) const {
  const bool is_bitwise = name == "and" || name == "or" || name == "xor" || name == "exch" || name == "cas";
  return fmt::format("{}.{}{}", name, is_bitwise ? 'b' : is_signed(type) ? 's' : 'u', bits_of(type));
}

std::span<const Update> all_updates() {
  static const std::vector<Update> kUpdates = make_updates();
  return kUpdates;
}

}  // namespace warpdiff::intrinsics
