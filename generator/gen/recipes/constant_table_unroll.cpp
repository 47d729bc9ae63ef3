// Rounds of a block cipher: an unrolled loop of table look-ups in many small calls.
#include <numeric>

#include "generator/gen/control.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/recipes/parts.h"
#include "generator/gen/recipes/recipes.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/gen/signatures.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

constexpr uint32_t kEntries = 256;
constexpr uint32_t kFunctions = 4;
constexpr uint32_t kBytesUsed = 4;
constexpr int kLeastRounds = 9;

// Boundary-rich bytes repeat, so more often it is a permutation.
Expr declare_byte_table(Context& context) {
  Fill fill;
  if (context.rng.percent(30)) {
    fill.seed = context.rng.next();
  } else {
    fill.values.resize(kEntries);
    std::iota(fill.values.begin(), fill.values.end(), 0);
    context.rng.shuffle(fill.values);
  }
  return context.declare_global(
      't', {.type = array_of({kU8}, kEntries), .storage = Storage::kHostConstant, .fill = std::move(fill)});
}

// A sum of two bytes as an index.
Expr wrapped_sum(Context& context, const Expr& sum) {
  const Scalar type = sum.type.scalar;
  const Expr last = constant(type, kEntries - 1);
  if (context.chance(Feature::kDivide, 70)) return compute("rem", {sum, last});
  switch (context.rng.below(3)) {
    case 0: return compute("and", {sum, last});
    case 1: return convert(sum, kU8);
    default: return select(compute("ge", {sum, last}), compute("sub", {sum, last}), sum);
  }
}

// A product in a finite field, by way of logarithms. The argument and the result are bytes, whatever their type.
Function define_product(Context& context, const Expr& logs, const Expr& powers, Scalar byte) {
  Rng& rng = context.rng;
  Callee callee = {.heading = {.result = Type{byte}}, .is_pure = true};
  const Expr factor = add_private_parameter(context, callee, {.type = {byte}});
  define_function(context, callee, [&] {
    context.frame.function.inlining = rng.pick({Inlining::kDefault, Inlining::kInline, Inlining::kForced});
    const Expr zero = constant(byte, 0);
    add_under(context, either_way_round(context, "eq", factor, zero),
              [&] { context.append({Return{rng.percent(80) ? zero : constant(byte, rng.below(kEntries))}}); });
    const Scalar wide = rng.pick({kU32, kI32, kI32, kU16});
    const Expr other = rng.percent(75) ? element(logs, rng.below(kEntries))
                                       : element(logs, compute("xor", {factor, constant(byte, rng.between(1, 255))}));
    Expr sum = compute("add", {convert(element(logs, factor), wide), convert(other, wide)});
    if (rng.percent(50)) {
      const Expr held = context.declare_local('v', {wide});
      context.assign(held, std::exchange(sum, held));
    }
    context.append({Return{convert(element(powers, wrapped_sum(context, sum)), byte)}});
  });
  return callee.heading;
}

Expr byte_of(const Expr& place, uint32_t position, bool by_view) {
  if (by_view) return {.kind = Expr::Kind::kByte, .type = {kU8}, .operands = {place, constant(kI32, position)}};
  return convert(position == 0 ? place : compute("shr", {place, word(8 * position)}), kU8);
}

// Each byte of the result takes in every byte of `source`, each through another function.
Expr mixed_column(Context& context, std::vector<Function> products, const Expr& source) {
  Rng& rng = context.rng;
  const Scalar type = source.type.scalar;
  const bool by_view = context.chance(Feature::kByteViews, 80);
  const char* within_byte = rng.pick({"xor", "xor", "xor", "add"});
  const char* across_bytes = rng.pick({"or", "xor", "add"});
  const uint32_t stride = bytes_of(type) / kBytesUsed;
  std::optional<Expr> column;
  for (uint32_t row = 0; row < kBytesUsed; ++row) {
    rng.shuffle(products);
    std::optional<Expr> sum;
    for (uint32_t position = 0; position < kBytesUsed; ++position) {
      const Function& product = products[position];
      const Expr term = call(product, {convert(byte_of(source, position * stride, by_view), product.result->scalar)});
      sum = sum ? compute(within_byte, {*sum, term}) : term;
    }
    const Expr widened = convert(*sum, type);
    column = column ? compute(across_bytes, {*column, compute("shl", {widened, word(8 * row * stride)})}) : widened;
  }
  return *column;
}

Loop rounds_loop(Context& context, int rounds) {
  const bool by_goto = context.chance(Feature::kGoto, 60);
  Loop loop = {.form = context.rng.percent(25) ? Loop::Form::kDo : guarded_loop_form(context),
               .start = constant(kI32, 0),
               .limit = constant(kI32, rounds)};
  if (by_goto) {
    loop.form = Loop::Form::kGoto;
  } else {
    loop.unroll = context.rng.pick({0, 0, 0, rounds});
  }
  return loop;
}

}  // namespace

void add_constant_table_unroll(Context& context) {
  Rng& rng = context.rng;
  std::array tables = {declare_byte_table(context), declare_byte_table(context)};
  rng.shuffle(tables);
  const Scalar byte = rng.pick({kU8, kU8, kU8, kU32, kI32});
  std::vector<Function> products;
  while (products.size() < kFunctions) products.push_back(define_product(context, tables[0], tables[1], byte));

  const Scalar type = context.chance(Feature::kInt64, 50) ? kU64 : word_type(context);
  Object& state = publish_array(context, type);
  const Object turned = declare_block_array(context, {type});
  const int rounds = kLeastRounds + (rng.percent(15) ? 1 : 0);
  const bool mixes_first = rng.percent(40);
  const auto pass_on = [&](const Object& from, const Object& to, bool mixes) {
    const Expr source = own_element(context, from);
    Expr value = mixes ? mixed_column(context, products, source) : source;
    if (!mixes && rng.percent(40)) value = convert(element(rng.pick(tables), convert(value, kU8)), type);
    if (!mixes && value != source) value = mixed(context, source, std::move(value));
    if (!mixes || rng.percent(40)) value = mixed(context, std::move(value), expression(context, type, 1));
    context.assign(own_element(context, to), std::move(value));
  };
  add_counted_loop(context, rounds_loop(context, rounds), rounds, [&](const Expr&) {
    pass_on(state, turned, mixes_first);
    add_barrier(context);
    add_write_phase(context, state, [&] { pass_on(turned, state, !mixes_first); });
  });
  add_output(context, own_element(context, state));
}

}  // namespace warpdiff::gen
