// Integer sums, products, quotients and extremes, as C++ writes them.
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

// `text` computed in an unsigned type where it could overflow a signed one.
std::string wrapping(Scalar type, std::string text, bool overflows_int = false) {
  const bool overflows = bits_of(type) >= 32 ? is_signed(type) : overflows_int;
  if (!overflows) return unpromoted(type, text);
  text.insert(text.find("$0"), cast(bits_of(type) == 64 ? kU64 : kU32, ""));
  return cast(type, text.starts_with('-') ? text : join({"(", text, ")"}));
}

Word sum(In in) { return in[0] + in[1]; }
Word difference(In in) { return in[0] - in[1]; }
Word product(In in) { return in[0] * in[1]; }
Word negation(In in) { return -in[0]; }

Evaluator absolute(Scalar type) {
  return [type](In in) -> Word { return magnitude(value_of(in[0], type)); };
}

void add_wrapping(Rows& rows, Scalar type) {
  add_uniform(rows, {.weight = 10}, "add", type, 2, wrapping(type, "$0 + $1"), sum);
  add_uniform(rows, {.weight = 9}, "sub", type, 2, wrapping(type, "$0 - $1"), difference);
  add_uniform(rows, {.weight = 8}, "mul", type, 2, wrapping(type, "$0 * $1", type == kU16), product);
  add_uniform(rows, {.weight = 5}, "neg", type, 1, wrapping(type, "-$0"), negation);
}

void add_division(Rows& rows, Scalar type) {
  const std::vector<Operand> operands = {{type}, {type, {Domain::Kind::kDivisor}}};
  const Traits traits = {Feature::kDivide, 3};
  add_row(rows, traits, "div", type, type, operands, unpromoted(type, "$0 / $1"),
          [type](In in) -> Word { return in[1] == 0 ? 0 : value_of(in[0], type) / value_of(in[1], type); });
  add_row(rows, traits, "rem", type, type, operands, unpromoted(type, "$0 % $1"),
          [type](In in) -> Word { return in[1] == 0 ? 0 : value_of(in[0], type) % value_of(in[1], type); });
}

void add_shifts(Rows& rows, Scalar type) {
  const int last_bit = bits_of(type) - 1;
  const std::vector<Operand> operands = {{type}, {kU32, Domain::range(0, last_bit), last_bit}};
  add_row(rows, {.weight = 8}, "shl", type, type, operands, wrapping(type, "$0 << $1", is_signed(type)),
          [](In in) { return in[0] << (in[1] & 63); });
  add_row(rows, {.weight = 9}, "shr", type, type, operands, unpromoted(type, "$0 >> $1"),
          [type](In in) -> Word { return value_of(in[0], type) >> (in[1] & 63); });
}

void add_extremes(Rows& rows, Scalar type) {
  add_uniform(rows, {.weight = 6}, "min", type, 2, unpromoted(type, "min($0, $1)"),
              [type](In in) -> Word { return std::min(value_of(in[0], type), value_of(in[1], type)); });
  add_uniform(rows, {.weight = 6}, "max", type, 2, unpromoted(type, "max($0, $1)"),
              [type](In in) -> Word { return std::max(value_of(in[0], type), value_of(in[1], type)); });
}

void add_absolute(Rows& rows, Scalar type) {
  Op& op = add_uniform(rows, {.weight = 4}, "abs", type, 1, unpromoted(type, "abs($0)"), absolute(type));
  if (bits_of(type) < 32) return;
  const std::string_view name = info(type).cuda;
  op.cuda = "wrapping_abs($0)";
  op.helpers = {device_function(join({name, " wrapping_abs(", name, " x)"}),
                                {join({"return x < 0 ? ", cast(type, "-"), cast(unsigned_type(type), "x"), " : x;"})})};
}

// Plain signed arithmetic, which the optimiser may assume never overflows.
void add_without_overflow(Rows& rows, Scalar type) {
  const auto most = static_cast<int64_t>(highest(type));
  const int64_t root = int64_t{1} << (bits_of(type) / 2 - 1);
  const Operand term = {type, Domain::range(-most / 2 - 1, most / 2)};
  const Operand negatable = {type, Domain::range(-most, most)};
  const Operand wide_factor = {type, Domain::range(-2 * root + 1, 2 * root - 1)};
  const Operand factor = {type, Domain::range(-root, root - 1)};
  add_row(rows, {.weight = 4}, "add_nsw", type, type, {term, term}, "$0 + $1", sum);
  add_row(rows, {.weight = 4}, "sub_nsw", type, type, {term, term}, "$0 - $1", difference);
  add_row(rows, {.weight = 3}, "mul_nsw", type, type, {wide_factor, factor}, "$0 * $1", product);
  add_row(rows, {.weight = 2}, "neg_nsw", type, type, {negatable}, "-$0", negation);
  add_row(rows, {.weight = 3}, "abs_nsw", type, type, {negatable}, type == kI32 ? "abs($0)" : "llabs($0)",
          absolute(type));
}

}  // namespace

void add_arithmetic(Rows& rows) {
  for (const Scalar type : kIntegers) {
    add_wrapping(rows, type);
    add_division(rows, type);
    add_shifts(rows, type);
    add_extremes(rows, type);
    if (is_signed(type)) add_absolute(rows, type);
  }
  for (const Scalar type : {kI32, kI64}) add_without_overflow(rows, type);
}

}  // namespace warpdiff::ops
