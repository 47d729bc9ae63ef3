// __int128. An operand of that type comes as its high half and then its low half, and a row gives one half.
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

using Bits = unsigned __int128;

constexpr Traits kInt128 = {Feature::kInt128, 1};
constexpr Operand kCount = {kU32, Domain::range(0, 127), 127};

Bits first(In in) { return Bits{in[0]} << 64 | in[1]; }
Bits second(In in) { return Bits{in[2]} << 64 | in[3]; }

// The operands from `high` on, as one number.
std::string halves(int high, bool with_sign = false) {
  return join({with_sign ? "(__int128)" : "", "((unsigned __int128)$", std::to_string(high), " << 64 | $",
               std::to_string(high + 1), ")"});
}

void add_on_halves(Rows& rows, std::string_view family, Scalar result, std::vector<Operand> operands, std::string cuda,
                   Evaluator evaluate) {
  const Scalar type = operands[0].type;
  add_row(rows, kInt128, family, type, result, std::move(operands), std::move(cuda), std::move(evaluate));
}

std::string high_half(Scalar type, std::string_view text) { return cast(type, join({"((", text, ") >> 64)"})); }

void add_unsigned(Rows& rows) {
  const std::vector<Operand> two(4, {kU64});
  add_on_halves(rows, "add128_hi", kU64, two, high_half(kU64, halves(0) + " + " + halves(2)),
                [](In in) -> Word { return (first(in) + second(in)) >> 64; });
  add_on_halves(rows, "sub128_hi", kU64, two, high_half(kU64, halves(0) + " - " + halves(2)),
                [](In in) -> Word { return (first(in) - second(in)) >> 64; });
  add_on_halves(rows, "mul128_hi", kU64, two, high_half(kU64, halves(0) + " * " + halves(2)),
                [](In in) -> Word { return first(in) * second(in) >> 64; });
  add_on_halves(rows, "neg128_hi", kU64, {{kU64}, {kU64}}, high_half(kU64, "-" + halves(0)),
                [](In in) -> Word { return -first(in) >> 64; });
  add_on_halves(rows, "shl128_hi", kU64, {{kU64}, {kU64}, kCount}, high_half(kU64, halves(0) + " << $2"),
                [](In in) -> Word { return first(in) << (in[2] & 127) >> 64; });
}

void add_by_sign(Rows& rows, Scalar type) {
  const bool with_sign = is_signed(type);
  const std::string to_wide = with_sign ? "(__int128)" : "(unsigned __int128)";
  add_on_halves(rows, "shr128_lo", type, {{type}, {kU64}, kCount},
                cast(type, join({"(", halves(0, with_sign), " >> $2)"})), [=](In in) -> Word {
                  return with_sign ? static_cast<Wide>(first(in)) >> (in[2] & 127) : first(in) >> (in[2] & 127);
                });
  add_on_halves(rows, "lt128", kBool, {{type}, {kU64}, {type}, {kU64}},
                halves(0, with_sign) + " < " + halves(2, with_sign), [=](In in) -> Word {
                  return with_sign ? static_cast<Wide>(first(in)) < static_cast<Wide>(second(in))
                                   : first(in) < second(in);
                });
  add_uniform(rows, kInt128, "mad128_hi", type, 3, high_half(type, to_wide + "$0 * $1 + $2"), [type](In in) -> Word {
    return (static_cast<Bits>(value_of(in[0], type)) * value_of(in[1], type) + value_of(in[2], type)) >> 64;
  });
}

void add_division(Rows& rows) {
  const Domain divisor = {Domain::Kind::kDivisor};
  add_on_halves(rows, "div128_lo", kU64, {{kU64}, {kU64}, {kU64, divisor}}, cast(kU64, "(" + halves(0) + " / $2)"),
                [](In in) -> Word { return in[2] == 0 ? 0 : first(in) / in[2]; });
  add_on_halves(rows, "rem128", kI64, {{kI64}, {kU64}, {kI64, divisor}}, cast(kI64, "(" + halves(0, true) + " % $2)"),
                [divisor](In in) -> Word {
                  return contains(divisor, kI64, in[2]) ? static_cast<Wide>(first(in)) % value_of(in[2], kI64) : 0;
                });
}

}  // namespace

void add_int128(Rows& rows) {
  add_unsigned(rows);
  for (const Scalar type : {kI64, kU64}) add_by_sign(rows, type);
  add_division(rows);
}

}  // namespace warpdiff::ops
