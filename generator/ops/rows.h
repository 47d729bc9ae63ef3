#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "generator/ir/op.h"

// What the files of the operation table share. Everything else reads the table through ir/op.h.
namespace warpdiff::ops {

using Rows = std::vector<Op>;
using In = const Operands&;
using Evaluator = std::function<Word(In)>;
using Wide = __int128;  // Holds any integer of either sign.
using enum Scalar;

void add_arithmetic(Rows& rows);
void add_logic(Rows& rows);
void add_conversions(Rows& rows);
void add_products(Rows& rows);
void add_floats(Rows& rows);
void add_opaque(Rows& rows);
void add_intrinsics(Rows& rows);
void add_packed(Rows& rows);
void add_dpx(Rows& rows);
void add_int128(Rows& rows);
void add_rounding(Rows& rows);
void add_half(Rows& rows);
void add_half_conversions(Rows& rows);
void add_fp8(Rows& rows);
void add_ptx_bits(Rows& rows);
void add_ptx_arithmetic(Rows& rows);
void add_ptx_floats(Rows& rows);
void add_ptx_predicates(Rows& rows);
void add_video(Rows& rows);

// What the rows of one family have in common.
struct Traits {
  Feature feature = Feature::kCore;
  int weight = 1;
  Target needs = {};
};

// Adds the row "family.type". Its results are truncated, so `evaluate` need not do that.
Op& add_row(Rows& rows, const Traits& traits, std::string_view family, Scalar type, Scalar result,
            std::vector<Operand> operands, std::string cuda, Evaluator evaluate);
// The same for a row whose result and `arity` operands all have that type and no restriction.
Op& add_uniform(Rows& rows, const Traits& traits, std::string_view family, Scalar type, size_t arity, std::string cuda,
                Evaluator evaluate);

// The meaning of a row that was added earlier.
Evaluator op_evaluator(const Rows& rows, std::string_view name);

std::string join(std::initializer_list<std::string_view> parts);
// "(type)text".
std::string cast(Scalar type, std::string_view text);
// `text`, an expression that C++ promotes to int if `type` is narrower, as that type.
std::string unpromoted(Scalar type, std::string_view text);
// "function($0, $1...)".
std::string call_text(std::string_view function, size_t arity);
// The definition of a helper from "int name(int x)" and its statements.
std::string device_function(std::string_view signature, std::initializer_list<std::string_view> statements);

constexpr Scalar integer_type(int bits, bool with_sign) {
  return *std::ranges::find_if(kIntegers,
                               [=](Scalar type) { return bits_of(type) == bits && is_signed(type) == with_sign; });
}
constexpr Scalar unsigned_type(Scalar type) { return integer_type(bits_of(type), false); }

// The integer in the low `bits` of a word.
constexpr Wide extend(Word value, int bits, bool with_sign) {
  return with_sign ? Wide{sign_extend(value, bits)} : Wide{value & low_mask(bits)};
}
constexpr Wide value_of(Word value, Scalar type) { return extend(value, bits_of(type), is_signed(type)); }
constexpr Wide highest(int bits, bool with_sign) { return low_mask(with_sign ? bits - 1 : bits); }
constexpr Wide lowest(int bits, bool with_sign) { return with_sign ? -highest(bits, true) - 1 : 0; }
constexpr Wide highest(Scalar type) { return highest(bits_of(type), is_signed(type)); }
constexpr Wide lowest(Scalar type) { return lowest(bits_of(type), is_signed(type)); }
constexpr Wide saturate(Wide value, int bits, bool with_sign) {
  return std::clamp(value, lowest(bits, with_sign), highest(bits, with_sign));
}
constexpr Wide magnitude(Wide value) { return value < 0 ? -value : value; }

// The values of the float type `from` that convert to the integer type `to` however they are rounded.
Domain convertible_range(Scalar to, Scalar from);

struct Comparison {
  std::string_view name;
  std::string_view symbol;
  bool if_less;
  bool if_equal;
  bool if_greater;

  [[nodiscard]] constexpr bool orders() const { return if_less != if_greater; }

  // For floats too: with a NaN, only "ne" holds.
  template <typename T>
  [[nodiscard]] constexpr bool holds(T left, T right) const {
    if (left < right) return if_less;
    if (left > right) return if_greater;
    return left == right ? if_equal : if_less && if_greater;
  }
};

inline constexpr std::array<Comparison, 6> kComparisons = {{
    {"eq", "==", false, true, false},
    {"ne", "!=", true, false, true},
    {"lt", "<", true, false, false},
    {"le", "<=", true, true, false},
    {"gt", ">", false, false, true},
    {"ge", ">=", false, true, true},
}};

}  // namespace warpdiff::ops
