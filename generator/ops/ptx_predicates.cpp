// Inline PTX that compares, selects and runs under a predicate.
#include "generator/ir/float_bits.h"
#include "generator/ops/bit_fields.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

Evaluator comparison(const Rows& rows, std::string_view name, Scalar type) {
  return op_evaluator(rows, join({name, ".", info(type).name}));
}

// All ones where the comparison holds.
void add_set(Rows& rows, std::string_view name, Scalar type) {
  add_instruction(rows, kCommonPtx, join({"set.", name, ".u32"}), kU32, {{type}, {type}},
                  [holds = comparison(rows, name, type)](In in) { return -holds(in); });
}

void add_sets(Rows& rows) {
  for (const std::string_view name : {"eq", "ne", "gt"}) add_set(rows, name, kU32);
  for (const std::string_view name : {"lt", "ge"}) add_set(rows, name, kI32);
  add_set(rows, "lt", kU64);
  add_set(rows, "ge", kI64);
  add_set(rows, "eq", kF64);
  add_set(rows, "gt", kF32);
  add_instruction(rows, kRarePtx, "set.ltu.u32", kU32, {{kF32}, {kF32}},
                  [opposite = comparison(rows, "ge", kF32)](In in) { return opposite(in) - 1; });
  add_instruction(rows, kRarePtx, "set.lt.f32", kF32, {{kI32}, {kI32}},
                  [holds = comparison(rows, "lt", kI32)](In in) { return from_real(holds(in), kF32); });
}

// setp joins a comparison with a predicate, and in a second result joins its opposite with the same predicate.
void add_joined_comparison(Rows& rows, std::string_view name, std::string_view joiner, Scalar type, bool second) {
  const std::string opcode = join({"setp.", name, ".", joiner});
  const std::string text = join({"{ .reg .pred p, q; setp.ne.u32 p, %3, 0; ", opcode, ".", ptx_type(type),
                                 " p|q, %1, %2, p; selp.u32 %0, 1, 0, ", second ? "q" : "p", "; }"});
  add_ptx(rows, kRarePtx, ptx_family(opcode) + (second ? "_second" : ""), kBool, {{type}, {type}, {kBool}}, {text},
          [second, holds = comparison(rows, name, type), joined = op_evaluator(rows, join({joiner, ".bool"}))](In in) {
            return joined({holds(in) ^ (second ? 1 : 0), in[2]});
          });
}

// set joins a comparison with a predicate too, here with its opposite.
void add_joined_set(Rows& rows, std::string_view name, std::string_view joiner, Scalar result, Scalar type) {
  const std::string opcode = join({"set.", name, ".", joiner, ".", ptx_type(result)});
  const std::string text =
      join({"{ .reg .pred p; setp.ne.u32 p, %3, 0; ", opcode, ".", ptx_type(type), " %0, %1, %2, !p; }"});
  add_ptx(rows, kRarePtx, ptx_family(opcode), result, {{type}, {type}, {kBool}}, {text},
          [if_true = is_float(result) ? from_real(1, result) : ~Word{0}, holds = comparison(rows, name, type),
           joined = op_evaluator(rows, join({joiner, ".bool"}))](In in) {
            return joined({holds(in), in[2] ^ 1}) != 0 ? if_true : 0;
          });
}

void add_selects(Rows& rows) {
  for (const Scalar type : {kU32, kU64}) {
    add_ptx(rows, kCommonPtx, "ptx_slct", type, {{type}, {type}, {kI32}},
            {instruction(join({"slct.", ptx_type(type), ".s32"}), 3)},
            [](In in) { return value_of(in[2], kI32) >= 0 ? in[0] : in[1]; });
  }
  add_ptx(rows, kRarePtx, "ptx_slct_f32", kU32, {{kU32}, {kU32}, {kF32}}, {instruction("slct.u32.f32", 3)},
          [](In in) { return to_real(in[2], kF32) >= 0 ? in[0] : in[1]; });
  add_ptx(rows, kRarePtx, "ptx_slct", kF32, {{kF32}, {kF32}, {kI32}}, {instruction("slct.f32.s32", 3)},
          op_evaluator(rows, "ptx_slct.u32"));
  add_ptx(rows, kCommonPtx, "ptx_selp", kU32, {{kU32}, {kU32}, {kBool}},
          {"{ .reg .pred p; setp.ne.u32 p, %3, 0; selp.b32 %0, %1, %2, p; }"},
          [](In in) { return in[2] != 0 ? in[0] : in[1]; });
}

// The first operand, or if the last holds what `step` makes of it in the register t.
Op& add_predicated(Rows& rows, std::string_view twin, std::string_view step, std::vector<Operand> operands) {
  const size_t condition = operands.size();
  operands.push_back({kBool});
  const std::string text = join({"{ .reg .pred p; .reg .b32 t; setp.ne.u32 p, %", std::to_string(condition + 1),
                                 ", 0; mov.b32 t, %1; @p ", step, "; mov.b32 %0, t; }"});
  const Scalar type = operands[0].type;
  return add_ptx(
      rows, kRarePtx, ptx_family(join({"if_", step.substr(0, step.find('.'))})), type, std::move(operands), {text},
      [condition, compute = op_evaluator(rows, twin)](In in) { return in[condition] != 0 ? compute(in) : in[0]; });
}

}  // namespace

void add_ptx_predicates(Rows& rows) {
  add_sets(rows);
  add_joined_comparison(rows, "lt", "and", kI32, false);
  add_joined_comparison(rows, "ge", "or", kU32, false);
  add_joined_comparison(rows, "eq", "xor", kU32, false);
  add_joined_comparison(rows, "gt", "and", kU32, true);
  add_joined_comparison(rows, "le", "or", kI64, true);
  add_joined_comparison(rows, "lt", "or", kF32, true);
  add_joined_comparison(rows, "ge", "xor", kF64, true);
  add_joined_comparison(rows, "eq", "xor", kU64, true);
  add_joined_set(rows, "lt", "and", kI32, kI32);
  add_joined_set(rows, "ne", "or", kF32, kU32);
  add_joined_set(rows, "ge", "xor", kU32, kF32);
  add_selects(rows);
  add_predicated(rows, "add.u32", "add.u32 t, t, %2", {{kU32}, {kU32}});
  add_predicated(rows, "mul.u32", "mul.lo.u32 t, t, %2", {{kU32}, {kU32}});
  add_predicated(rows, "max.i32", "max.s32 t, t, %2", {{kI32}, {kI32}});
  add_predicated(rows, "xor.u32", "xor.b32 t, t, %2", {{kU32}, {kU32}});
  add_predicated(rows, "ptx_shr.i32", "shr.s32 t, t, %2", {{kI32}, bit_count(32)});
  add_predicated(rows, "add.f32", "add.rn.f32 t, t, %2", {{kF32}, {kF32}});
  add_predicated(rows, "abs.f32", "abs.f32 t, t", {{kF32}});
  const Ambiguity minimum = negated_minimum();
  Op& negation = add_predicated(rows, "neg.i32", "neg.s32 t, t", {{kI32}});
  negation.ambiguity = {minimum.reason, [minimum](In in) { return in[1] != 0 && minimum.arises(in); }};
}

}  // namespace warpdiff::ops
