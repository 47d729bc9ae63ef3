// Bitwise and boolean operators, comparisons and selects.
#include "generator/ir/float_bits.h"
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

Word both(In in) { return in[0] & in[1]; }
Word either(In in) { return in[0] | in[1]; }

void add_bitwise(Rows& rows, Scalar type) {
  add_uniform(rows, {.weight = 9}, "and", type, 2, unpromoted(type, "$0 & $1"), both);
  add_uniform(rows, {.weight = 7}, "or", type, 2, unpromoted(type, "$0 | $1"), either);
  add_uniform(rows, {.weight = 7}, "xor", type, 2, unpromoted(type, "$0 ^ $1"), [](In in) { return in[0] ^ in[1]; });
  add_uniform(rows, {.weight = 4}, "not", type, 1, type == kBool ? "!$0" : unpromoted(type, "~$0"),
              [](In in) { return ~in[0]; });
}

void add_comparison(Rows& rows, const Comparison& comparison, Scalar type) {
  add_row(rows, {.weight = 3}, comparison.name, type, kBool, {{type}, {type}}, join({"$0 ", comparison.symbol, " $1"}),
          [comparison, type](In in) -> Word {
            if (is_float(type)) return comparison.holds(to_real(in[0], type), to_real(in[1], type));
            return comparison.holds(value_of(in[0], type), value_of(in[1], type));
          });
}

}  // namespace

void add_logic(Rows& rows) {
  for (const ScalarInfo& row : kScalars) {
    const Scalar type = row.scalar;
    if (!is_float(type)) add_bitwise(rows, type);
    for (const Comparison& comparison : kComparisons) {
      if (type != kBool || !comparison.orders()) add_comparison(rows, comparison, type);
    }
    add_row(rows, {.weight = 7}, "select", type, type, {{kBool}, {type}, {type}}, "$0 ? $1 : $2",
            [](In in) { return in[0] != 0 ? in[1] : in[2]; });
  }
  add_uniform(rows, {.weight = 4}, "land", kBool, 2, "$0 && $1", both);
  add_uniform(rows, {.weight = 4}, "lor", kBool, 2, "$0 || $1", either);
  for (const auto& [family, expected] : {std::pair("likely", "1"), std::pair("unlikely", "0")}) {
    add_uniform(rows, {Feature::kAssumptions}, family, kBool, 1, join({"(bool)__builtin_expect($0, ", expected, ")"}),
                [](In in) { return in[0]; });
  }
}

}  // namespace warpdiff::ops
