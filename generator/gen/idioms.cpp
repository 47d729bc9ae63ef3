#include <algorithm>
#include <charconv>

#include "generator/gen/expressions.h"
#include "generator/gen/guard.h"
#include "generator/ir/float_bits.h"

namespace warpdiff::gen {
namespace {

using enum Scalar;

enum class Types : uint8_t { kIntegral, kFloating, kEither };

// A pattern is a call of operation families and casts, on these leaves:
//   a, b, c  values of the idiom's type     K, L  constants, K below L       n    a run-time shift count
//   k, j     constant shift counts          m     the mask of k low bits     p    2 to the power k
//   w        the width in bits              w-k, w-1, half                   d    a small constant divisor
// The casts are signed, unsigned, wide, narrow, byte, and back to the idiom's type.
struct Idiom {
  Types types;
  std::string_view pattern;
  Feature feature = Feature::kCore;
};

using enum Types;

constexpr auto kIdioms = std::to_array<Idiom>({
    // Rotates and funnel shifts.
    {kIntegral, "or(shl(a,k),shr(unsigned(a),w-k))"},
    {kIntegral, "or(shl(a,n),shr(unsigned(a),and(neg(n),w-1)))"},
    {kIntegral, "or(shl(a,k),shr(unsigned(b),w-k))"},
    {kIntegral, "shr(or(shl(wide(a),w),wide(unsigned(b))),n)"},
    // Clamps and saturation.
    {kEither, "min(max(a,K),L)"},
    {kEither, "max(min(a,b),0)"},
    {kEither, "select(lt(a,K),K,select(gt(a,L),L,a))"},
    {kIntegral, "byte(min(max(signed(a),0),255))"},
    {kIntegral, "max(min(signed(add(a,b)),127),-128)"},
    {kIntegral, "select(lt(unsigned(add(a,b)),a),-1,add(a,b))"},
    {kIntegral, "select(gt(a,b),sub(a,b),0)"},
    {kIntegral, "min(add(wide(a),b),m)"},
    {kFloating, "min(max(a,0),1)"},
    // Absolute values, differences and signs.
    {kEither, "select(lt(signed(a),0),neg(a),a)"},
    {kEither, "max(signed(a),neg(a))"},
    {kEither, "neg(abs(signed(a)))"},
    {kEither, "add(abs(signed(sub(a,b))),c)"},
    {kEither, "sub(max(a,b),min(a,b))"},
    {kEither, "select(gt(a,b),sub(a,b),sub(b,a))"},
    {kEither, "sub(back(gt(a,0)),lt(a,0))"},
    {kIntegral, "sub(xor(a,shr(signed(a),w-1)),shr(signed(a),w-1))"},
    {kIntegral, "and(shr(signed(a),w-1),b)"},
    // Three-way extremes.
    {kEither, "min(min(a,b),c)"},
    {kEither, "max(a,max(b,c))"},
    {kEither, "max(add(a,b),c)"},
    {kEither, "min(sub(a,b),c)"},
    {kEither, "max(min(a,b),min(max(a,b),c))"},
    {kEither, "select(lt(a,b),a,b)"},
    // Sums and products.
    {kEither, "add(mul(a,b),c)"},
    {kEither, "sub(c,mul(a,K))"},
    {kEither, "add(add(a,b),c)"},
    {kIntegral, "add(shl(a,k),b)"},
    {kIntegral, "add(shr(a,k),b)"},
    {kIntegral, "shr(add(wide(a),b),k)"},
    {kIntegral, "shr(add(add(wide(a),b),1),1)"},
    {kIntegral, "add(and(a,b),shr(xor(a,b),1))"},
    {kIntegral, "add(c,lt(unsigned(add(a,b)),a))"},
    {kIntegral, "shr(mul(wide(a),b),w)"},
    {kIntegral, "shr(add(mul(wide(a),b),c),k)"},
    {kIntegral, "add(shr(mul(wide(a),K),w),b)"},
    {kIntegral, "add(mul(back(narrow(a)),narrow(b)),c)"},
    {kIntegral, "add(mul(back(byte(a)),byte(b)),mul(back(byte(shr(a,8))),byte(shr(b,8))))"},
    {kIntegral, "add(mulhi(a,b),c)", Feature::kProducts},
    {kIntegral, "shr(add(wide(mulhi(a,b)),c),k)", Feature::kProducts},
    {kIntegral, "shr(add(mulwide(a,b),c),k)", Feature::kProducts},
    {kIntegral, "add(mul24(a,b),c)", Feature::kProducts},
    {kFloating, "fma(neg(a),b,c)"},
    {kFloating, "neg(select(gt(add(mul(a,a),mul(b,b)),K),-1,0))"},
    {kFloating, "mul(neg(a),abs(b))"},
    // Fields.
    {kIntegral, "and(shr(a,j),m)"},
    {kIntegral, "and(shr(a,n),m)"},
    {kIntegral, "shr(signed(shl(a,j)),k)"},
    {kIntegral, "or(and(a,not(shl(m,j))),shl(and(b,m),j))"},
    {kIntegral, "and(a,sub(shl(1,n),1))"},
    {kIntegral, "sub(xor(and(a,m),shr(p,1)),shr(p,1))"},
    {kIntegral, "add(back(byte(shr(a,8))),b)"},
    {kIntegral, "add(back(narrow(shr(a,half))),narrow(b))"},
    // Division by constants.
    {kIntegral, "div(a,d)", Feature::kDivide},
    {kIntegral, "div(signed(a),p)", Feature::kDivide},
    {kIntegral, "eq(rem(a,d),0)", Feature::kDivide},
    {kIntegral, "sub(a,mul(div(a,d),d))", Feature::kDivide},
    {kIntegral, "div(add(a,sub(d,1)),d)", Feature::kDivide},
    {kIntegral, "and(add(a,m),not(m))"},
    // Byte swaps and packing.
    {kIntegral, "or(or(shl(a,24),shl(and(a,65280),8)),or(and(shr(a,8),65280),shr(unsigned(a),24)))"},
    {kIntegral, "or(shl(and(a,16711935),8),and(shr(a,8),16711935))"},
    {kIntegral, "or(shl(a,half),unsigned(narrow(b)))"},
    {kIntegral, "or(shl(back(byte(a)),8),and(b,255))"},
    // Logic and tests.
    {kIntegral, "or(and(a,b),and(not(a),c))"},
    {kIntegral, "xor(xor(and(a,b),and(a,c)),and(b,c))"},
    {kIntegral, "and(a,sub(a,1))"},
    {kIntegral, "and(a,neg(a))"},
    {kIntegral, "and(neg(back(lt(a,b))),c)"},
    {kIntegral, "select(ne(and(a,p),0),or(b,p),b)"},
    {kIntegral, "select(lt(unsigned(sub(a,K)),L),b,c)"},
    {kEither, "select(land(ge(a,K),le(a,L)),b,c)"},
    {kIntegral, "select(lt(wide(a),b),c,a)"},
});

// A near miss takes another word of the same group.
constexpr auto kSiblings = std::to_array<std::array<std::string_view, 4>>({
    {"add", "sub", "sub", "xor"},
    {"or", "and", "xor", "add"},
    {"min", "max", "min", "max"},
    {"shl", "shr", "shl", "shr"},
    {"lt", "le", "gt", "ge"},
    {"eq", "ne", "eq", "ne"},
    {"neg", "not", "abs", "neg"},
    {"div", "rem", "div", "rem"},
    {"mul", "mulhi", "mul24", "add"},
    {"land", "lor", "land", "lor"},
    {"signed", "unsigned", "signed", "unsigned"},
    {"wide", "narrow", "byte", "back"},
    {"a", "b", "c", "K"},
});

bool suits(const Idiom& row, Scalar type) { return row.types == kEither || (row.types == kFloating) == is_float(type); }

Scalar integer_with(int bits, bool with_sign) {
  return *std::ranges::find_if(
      kIntegers, [&](Scalar type) { return bits_of(type) == std::clamp(bits, 8, 64) && is_signed(type) == with_sign; });
}

// Reads a pattern and builds its expression, with at most one word changed.
class IdiomBuilder {
 public:
  IdiomBuilder(Context& context, std::string_view pattern, Scalar type, int depth)
      : context_(context), rng_(context.rng), rest_(pattern), type_(type), depth_(depth) {
    const auto words = 1 + std::ranges::count(pattern, ',') + std::ranges::count(pattern, '(');
    words_until_miss_ = rng_.percent(60) ? static_cast<int>(rng_.below(words)) : -1;
    count_ = rng_.percent(30) ? bits_of(type) / rng_.pick({2, 4}) : rng_.between(1, bits_of(type) - 1);
    low_ = any_constant(context, type);
    high_ = any_constant(context, type);
    if (op_for("lt", type).evaluate({high_.bits, low_.bits}) != 0) std::swap(low_, high_);
  }

  Expr build() {
    const bool misses = words_until_miss_-- == 0;
    std::string_view name = rest_.substr(0, rest_.find_first_of("(,)"));
    rest_.remove_prefix(name.size());
    const std::string_view intended = name;
    if (misses && rng_.percent(65)) name = sibling_of(name);
    Expr result = rest_.starts_with('(') ? call(name, arguments()) : atom(name);
    return misses && name == intended ? disturbed(std::move(result)) : result;
  }

 private:
  std::vector<Expr> arguments() {
    std::vector<Expr> list;
    while (!rest_.starts_with(')')) {
      rest_.remove_prefix(1);
      list.push_back(build());
    }
    rest_.remove_prefix(1);
    return list;
  }

  std::string_view sibling_of(std::string_view name) {
    for (const auto& group : kSiblings) {
      if (std::ranges::count(group, name) > 0) return rng_.pick(group);
    }
    return name;
  }

  // Off by one, negated, inverted, or of another sign or width.
  Expr disturbed(Expr value) {
    const Scalar type = value.type.scalar;
    if (value.kind == Expr::Kind::kConstant) return constant(type, value.bits + rng_.pick({-1, 1}));
    if (rng_.percent(50)) return call(rng_.pick({"neg", "neg", "not", "abs"}), {std::move(value)});
    if (rng_.percent(50)) return call(is_signed(type) ? "unsigned" : "signed", {std::move(value)});
    return convert(call(rng_.pick({"narrow", "byte"}), {std::move(value)}), type);
  }

  [[nodiscard]] Expr number(int64_t value) const {
    return constant(type_, is_float(type_) ? from_real(static_cast<double>(value), type_) : value);
  }

  Expr atom(std::string_view name) {
    const int width = bits_of(type_);
    if (name == "K") return low_;
    if (name == "L") return high_;
    if (name == "k") return number(count_);
    if (name == "w") return number(width);
    if (name == "w-k") return number(width - count_);
    if (name == "w-1") return number(width - 1);
    if (name == "half") return number(width / 2);
    if (name == "m") return constant(type_, low_mask(count_));
    if (name == "p") return constant(type_, Word{1} << count_);
    if (int64_t value = 0; std::from_chars(name.begin(), name.end(), value).ec == std::errc()) return number(value);
    const auto [known, is_new] = values_.try_emplace(name);
    if (is_new) known->second = new_value(name);
    return known->second;
  }

  Expr new_value(std::string_view name) {
    if (name == "j") return number(rng_.between(1, bits_of(type_) - 1));
    if (name == "d") return number(rng_.pick({3, 5, 6, 7, 10, 12, 25, 60, 100, 127, -3, -7}));
    if (name == "n") return compute("and", {leaf(context_, kU32), word(bits_of(type_) - 1)});
    return expression(context_, type_, rng_.percent(25) ? std::min(depth_, 1) : 0);
  }

  [[nodiscard]] std::optional<Scalar> cast_target(std::string_view name, Scalar from) const {
    if (name == "back") return type_;
    if (name == "signed" || name == "unsigned") return integer_with(bits_of(from), name == "signed");
    if (name == "wide") return integer_with(bits_of(from) * 2, is_signed(from));
    if (name == "narrow") return integer_with(bits_of(from) / 2, is_signed(from));
    if (name == "byte") return integer_with(8, is_signed(from));
    return std::nullopt;
  }

  // A step that the type or the program's features lack is left out.
  Expr call(std::string_view name, std::vector<Expr> operands) {
    Expr& first = operands[name == "select" ? 1 : 0];
    const Scalar type = first.type.scalar;
    if (const std::optional<Scalar> target = cast_target(name, type)) {
      return !is_float(type) && context_.swarm.has(*target) ? convert(std::move(first), *target) : std::move(first);
    }
    const Op* op = find_op(std::string(name).append(".").append(info(type).name));
    if (op == nullptr || !context_.swarm.permits(*op)) return std::move(first);
    for (size_t position = 0; position < operands.size(); ++position) {
      const Operand& operand = op->operands[position];
      Expr value = cast(std::move(operands[position]), operand.type);
      operands[position] = guarded(std::move(value), operand, rng_, context_.swarm.features);
    }
    return operation(*op, std::move(operands));
  }

  Context& context_;
  Rng& rng_;
  std::string_view rest_;
  Scalar type_;
  int depth_;
  int words_until_miss_;
  int count_;
  Expr low_;
  Expr high_;
  std::map<std::string_view, Expr> values_;
};

}  // namespace

Expr idiom(Context& context, Scalar type, int depth) {
  context.used_idiom = true;
  const Scalar inner = is_float(type) || context.rng.percent(50) ? type : integer_type(context);
  const Idiom& row = context.rng.weighted(kIdioms, [&](const Idiom& candidate) {
    return suits(candidate, inner) && context.has(candidate.feature) ? context.swarm.liking_for(candidate.pattern) : 0;
  });
  return cast(IdiomBuilder(context, row.pattern, inner, depth).build(), type);
}

}  // namespace warpdiff::gen
