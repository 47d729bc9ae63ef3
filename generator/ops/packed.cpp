// The SIMD intrinsics on two halves or four bytes of a word.
#include "generator/ops/bit_fields.h"

namespace warpdiff::ops {
namespace {

void add_intrinsic(Rows& rows, int bits, std::string_view stem, size_t arity, int weight, Evaluator evaluate) {
  const std::string family = join({"v", stem, bits == 16 ? "2" : "4"});
  add_uniform(rows, {Feature::kPacked, weight}, family, kU32, arity, call_text("__" + family, arity),
              std::move(evaluate));
}

void add_wrapping(Rows& rows, int bits) {
  add_intrinsic(rows, bits, "add", 2, 3, fieldwise(bits, true, [](Wide a, Wide b, Wide) { return a + b; }));
  add_intrinsic(rows, bits, "sub", 2, 3, fieldwise(bits, true, [](Wide a, Wide b, Wide) { return a - b; }));
  add_intrinsic(rows, bits, "neg", 1, 1, fieldwise(bits, true, [](Wide a, Wide, Wide) { return -a; }));
  add_intrinsic(rows, bits, "abs", 1, 1, fieldwise(bits, true, [](Wide a, Wide, Wide) { return magnitude(a); }));
}

void add_by_sign(Rows& rows, int bits, bool with_sign) {
  const auto add = [&](std::string_view stem, std::string_view suffix, size_t arity, Wide (*compute)(Wide, Wide)) {
    const bool saturates = suffix == "s";
    add_intrinsic(rows, bits, join({stem, with_sign ? "s" : "u", suffix}), arity, 1,
                  fieldwise(bits, with_sign, [=](Wide a, Wide b, Wide) {
                    return saturates ? saturate(compute(a, b), bits, with_sign) : compute(a, b);
                  }));
  };
  add("add", "s", 2, [](Wide a, Wide b) { return a + b; });
  add("sub", "s", 2, [](Wide a, Wide b) { return a - b; });
  add("min", "", 2, [](Wide a, Wide b) { return std::min(a, b); });
  add("max", "", 2, [](Wide a, Wide b) { return std::max(a, b); });
  add("absdiff", "", 2, [](Wide a, Wide b) { return magnitude(a - b); });
  add("avg", "", 2, rounded_average);
  if (with_sign) {
    add("neg", "s", 1, [](Wide a, Wide) { return -a; });
    add("abs", "s", 1, [](Wide a, Wide) { return magnitude(a); });
  } else {
    add("hadd", "", 2, [](Wide a, Wide b) { return (a + b) >> 1; });
  }
  add_intrinsic(rows, bits, with_sign ? "sads" : "sadu", 2, 1, [=](In in) {
    Word sum = 0;
    for (int index = 0; index < 32 / bits; ++index) {
      sum += magnitude(field_value(in[0], index, bits, with_sign) - field_value(in[1], index, bits, with_sign));
    }
    return sum;
  });
}

// Where a comparison holds, __vcmp fills the field with ones and __vset puts 1 in it.
void add_comparisons(Rows& rows, int bits, const Comparison& comparison, bool with_sign) {
  const std::string_view sign = with_sign ? "s" : "u";
  for (const int if_true : {-1, 1}) {
    add_intrinsic(
        rows, bits, join({if_true < 0 ? "cmp" : "set", comparison.name, comparison.orders() ? sign : ""}), 2, 1,
        fieldwise(bits, with_sign, [=](Wide a, Wide b, Wide) { return comparison.holds(a, b) ? if_true : 0; }));
  }
}

}  // namespace

void add_packed(Rows& rows) {
  for (const int bits : {16, 8}) {
    add_wrapping(rows, bits);
    for (const bool with_sign : {false, true}) {
      add_by_sign(rows, bits, with_sign);
      for (const Comparison& comparison : kComparisons) {
        if (comparison.orders() || !with_sign) add_comparisons(rows, bits, comparison, with_sign);
      }
    }
  }
}

}  // namespace warpdiff::ops
