// The dynamic-programming intrinsics: fused minima and maxima. Older GPUs emulate them.
#include "generator/ops/bit_fields.h"

namespace warpdiff::ops {
namespace {

constexpr Traits kDpx = {Feature::kDpx, 1, {.toolkit = 1200}};

struct Form {
  std::string_view suffix;
  Scalar type;
  int bits;
  bool with_sign;
};

constexpr std::array<Form, 4> kForms = {{
    {"_s32", kI32, 32, true},
    {"_u32", kU32, 32, false},
    {"_s16x2", kU32, 16, true},
    {"_u16x2", kU32, 16, false},
}};

Wide extreme(bool is_max, Wide a, Wide b) { return is_max ? std::max(a, b) : std::min(a, b); }

void add_fused(Rows& rows, const Form& form, bool is_max, bool relu) {
  const std::string_view name = is_max ? "max" : "min";
  const auto add = [&](std::string_view stem, size_t arity, auto compute) {
    const std::string family = join({stem, form.suffix, relu ? "_relu" : ""});
    add_uniform(rows, kDpx, family, form.type, arity, call_text("__" + family, arity),
                fieldwise(form.bits, form.with_sign, [=](Wide a, Wide b, Wide c) {
                  return relu ? std::max<Wide>(compute(a, b, c), 0) : compute(a, b, c);
                }));
  };
  if (relu) add(join({"vi", name}), 2, [=](Wide a, Wide b, Wide) { return extreme(is_max, a, b); });
  add(join({"vi", name, "3"}), 3, [=](Wide a, Wide b, Wide c) { return extreme(is_max, extreme(is_max, a, b), c); });
  add(join({"viadd", name}), 3, [=](Wide a, Wide b, Wide c) {
    return extreme(is_max, extend(static_cast<Word>(a + b), form.bits, form.with_sign), c);
  });
}

// These also say whether the first operand won. The row flips each field's lowest bit if it did.
void add_with_predicates(Rows& rows, const Form& form, bool is_max) {
  const std::string family = join({is_max ? "vibmax" : "vibmin", form.suffix});
  const std::string_view type = info(form.type).cuda;
  const bool paired = form.bits == 16;
  Op& op = add_uniform(rows, kDpx, family, form.type, 2, call_text(family, 2),
                       fieldwise(form.bits, form.with_sign, [is_max](Wide a, Wide b, Wide) {
                         const Wide winner = extreme(is_max, a, b);
                         return winner ^ (winner == a ? 1 : 0);
                       }));
  op.helpers = {
      device_function(join({type, " ", family, "(", type, " a, ", type, " b)"}),
                      {paired ? "bool high, low;" : "bool first;",
                       join({type, " winner = __", family, paired ? "(a, b, &high, &low);" : "(a, b, &first);"}),
                       paired ? "return winner ^ (high << 16 | low);" : "return winner ^ first;"})};
}

}  // namespace

void add_dpx(Rows& rows) {
  for (const Form& form : kForms) {
    for (const bool is_max : {false, true}) {
      add_fused(rows, form, is_max, false);
      if (form.with_sign) add_fused(rows, form, is_max, true);
      add_with_predicates(rows, form, is_max);
    }
  }
}

}  // namespace warpdiff::ops
