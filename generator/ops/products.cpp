// High, wide and 24-bit products.
#include "generator/ops/rows.h"

namespace warpdiff::ops {
namespace {

constexpr Traits kProduct = {Feature::kProducts, 5};

void add_high(Rows& rows, Scalar type, std::string_view intrinsic) {
  add_uniform(rows, kProduct, "mulhi", type, 2, call_text(intrinsic, 2), [type](In in) -> Word {
    return static_cast<unsigned __int128>(value_of(in[0], type)) * value_of(in[1], type) >> bits_of(type);
  });
}

void add_24_bit(Rows& rows, Scalar type, std::string_view intrinsic) {
  add_uniform(rows, kProduct, "mul24", type, 2, call_text(intrinsic, 2), [with_sign = is_signed(type)](In in) -> Word {
    return extend(in[0], 24, with_sign) * extend(in[1], 24, with_sign);
  });
}

}  // namespace

void add_products(Rows& rows) {
  add_high(rows, kI32, "__mulhi");
  add_high(rows, kU32, "__umulhi");
  add_high(rows, kI64, "__mul64hi");
  add_high(rows, kU64, "__umul64hi");
  add_24_bit(rows, kI32, "__mul24");
  add_24_bit(rows, kU32, "__umul24");
  for (const Scalar type : {kI16, kU16, kI32, kU32}) {
    const Scalar wide = integer_type(2 * bits_of(type), is_signed(type));
    add_row(rows, kProduct, "mulwide", type, wide, {{type}, {type}}, cast(wide, "$0 * $1"),
            [type](In in) -> Word { return value_of(in[0], type) * value_of(in[1], type); });
  }
}

}  // namespace warpdiff::ops
