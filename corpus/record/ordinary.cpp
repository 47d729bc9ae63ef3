#include "corpus/record/ordinary.h"

#include <cmath>

#include "generator/interp/interpret.h"
#include "generator/ir/float_bits.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/launch/contents.h"
#include "generator/launch/elements.h"
#include "generator/launch/output_meaning.h"

namespace warpdiff {
namespace {

bool has_ordinary_results(const Program& program) {
  const FeatureSet features = features_of(program);
  if (!features.has(Feature::kFloat) && !features.has(Feature::kDouble)) return true;
  const Outputs outputs = interpret(program).outputs;
  auto bytes = outputs.begin();
  for (const Variable& output : program.globals) {
    if (!is_output(output) || bytes == outputs.end()) continue;
    for (size_t index = 0; index < bytes->size() / bytes_of(output.type.scalar); ++index) {
      const Scalar type = meaning_of(program, output, index);
      if (is_float(type) && !is_ordinary(type, element_of(*bytes, output.type.scalar, index))) return false;
    }
    ++bytes;
  }
  return true;
}

}  // namespace

bool is_ordinary(Scalar type, Word bits) {
  if (is_float(type)) {
    const double size = std::abs(to_real(bits, type));
    return bits == 0 || (size >= 1e-6 && size <= 1e9);
  }
  if (type == Scalar::kBool) return true;
  const Word sign = Word{1} << (bits_of(type) - 1);
  return bits != sign && bits != sign - 1 && (is_signed(type) || bits != low_mask(bits_of(type)));
}

bool is_near_zero(Scalar type, Word bits) {
  constexpr int64_t kLargest = 1000;
  return is_signed(type) ? to_integer(bits, type) >= -kLargest && to_integer(bits, type) <= kLargest : bits <= kLargest;
}

bool has_ordinary_values(const Program& program) {
  bool is_so = true;
  for (const Variable& global : program.globals) {
    if (global.fill == Fill{}) continue;
    const std::vector<Leaf> leaves = leaves_of(program, global.type);
    size_t position = 0;
    for (const Word value : initial_values(program, global))
      is_so &= is_ordinary(leaves[position++ % leaves.size()].type, value);
  }
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      const Scalar type = expr.type.scalar;
      if (expr.kind == Expr::Kind::kConstant && is_float(type)) is_so &= is_ordinary(type, expr.bits);
    });
  });
  return is_so && has_ordinary_results(program);
}

}  // namespace warpdiff
