#include "generator/sweep/chain.h"

#include <algorithm>
#include <bit>

#include "generator/gen/guard.h"
#include "generator/ir/build.h"
#include "generator/ops/rows.h"
#include "generator/sweep/op_class.h"

namespace warpdiff {
namespace {

using enum Scalar;

struct TypeWeight {
  Scalar type;
  int weight;
};

constexpr auto kTypeWeights = std::to_array<TypeWeight>(
    {{kI32, 32}, {kU32, 32}, {kI64, 5}, {kU64, 6}, {kI16, 5}, {kU16, 5}, {kI8, 3}, {kU8, 3}, {kF32, 7}, {kF64, 2}});

size_t size_of(const Expr& expr) {
  size_t size = 1;
  if (expr.kind != Expr::Kind::kApply) return size;
  for (const Expr& operand : expr.operands) size += size_of(operand);
  return size;
}

const ops::FloatFormat* format_of(const Expr& value) { return value.op == nullptr ? nullptr : value.op->format; }

}  // namespace

bool Family::is_everyday() const {
  const Feature feature = first().feature;
  return feature == Feature::kCore || feature == Feature::kDivide || feature == Feature::kProducts;
}

Socket Family::socket_for(Scalar type, Rng& rng) const {
  return rng.weighted(sockets, [&](const Socket& candidate) {
    const Operand& operand = candidate.operand();
    const bool is_main = operand.small_limit == 0 && operand.domain.kind != Domain::Kind::kDivisor;
    return (operand.type == type ? 3 : 1) * (is_main ? 40 : 1) * (candidate.position == 0 ? 3 : 2);
  });
}

Vocabulary vocabulary_for(const GenerationOptions& options) {
  Vocabulary vocabulary;
  for (const auto& [kind, junction] : junctions_for(options)) {
    std::map<std::string_view, Family> by_name;
    for (const Socket& socket : junction.sockets) {
      if (socket.op->family() != "cvt") by_name[socket.op->family()].sockets.push_back(socket);
    }
    for (auto& [name, family] : by_name) {
      family.op_class = class_of(family.first());
      vocabulary[kind].push_back(std::move(family));
    }
  }
  return vocabulary;
}

Chain::Chain(Draft& draft, const Vocabulary& vocabulary, Source source)
    : draft_(draft),
      rng_(draft.rng),
      vocabulary_(vocabulary),
      source_(std::move(source)),
      rare_percent_(rng_.pick({0, 0, 35, 60})),
      constant_percent_(rng_.pick({15, 25, 40, 75})) {
  const auto weight_of = [](const Family& family) { return family.first().weight; };
  if (rng_.percent(50)) theme_ = rng_.weighted(vocabulary_.at(kU32), weight_of).first().feature;
}

Scalar Chain::random_type() {
  return rng_
      .weighted(kTypeWeights,
                [&](const TypeWeight& row) { return vocabulary_.contains(kind_of(row.type)) ? row.weight : 0; })
      .type;
}

Expr Chain::leaf(Scalar type) {
  // The optimiser knows a thread number's range.
  if (is_integer(type) && rng_.percent(2)) return convert(builtin(Builtin::kThread), type);
  return leaves_.emplace_back(source_(type));
}

Expr Chain::start() { return leaf(random_type()); }

std::optional<Expr> Chain::one_of(const std::vector<Expr>& earlier, Scalar type) {
  constexpr size_t kLargestRepeat = 8;
  std::vector<const Expr*> fitting;
  for (const Expr& expr : earlier) {
    if (kind_of(expr.type.scalar) == kind_of(type) && size_of(expr) <= kLargestRepeat) fitting.push_back(&expr);
  }
  if (fitting.empty()) return std::nullopt;
  return *rng_.pick(fitting);
}

// Two links often fold only if their constants are related.
Expr Chain::some_constant(const Operand& operand) {
  Expr chosen = constant_for(operand, rng_);
  if (last_constant_ && is_integer(operand.type) && operand.format == nullptr && rng_.percent(25)) {
    const Word last = *last_constant_;
    const Word power = Word{1} << last % 64;
    const Word related =
        operand.small_limit > 0
            ? rng_.pick<Word>({last, 32 - last, std::bit_width(last), static_cast<Word>(std::countr_zero(last))})
            : rng_.pick({last, last + 1, last - 1, -last, ~last, power, power - 1});
    if (contains(operand.domain, operand.type, truncate(related, operand.type)))
      chosen = constant(operand.type, related);
  }
  if (is_integer(operand.type)) last_constant_ = to_integer(chosen.bits, operand.type);
  return chosen;
}

Expr Chain::side(const Operand& operand) {
  const Scalar type = operand.type;
  const bool likes_constants = operand.small_limit > 0 || operand.domain.kind == Domain::Kind::kDivisor;
  if (type == kBool) {
    if (rng_.percent(20)) return leaf(type);
    return condition_on(!leaves_.empty() && rng_.percent(50) ? rng_.pick(leaves_) : start());
  }
  if (operand.domain.literal || rng_.percent(likes_constants ? 75 : constant_percent_)) return some_constant(operand);
  if (widened_from_ && bits_of(type) > bits_of(*widened_from_) && rng_.percent(75)) return leaf(*widened_from_);
  if (rng_.percent(22)) {
    if (std::optional<Expr> again = one_of(rng_.percent(65) ? leaves_ : results_, type)) return *std::move(again);
  }
  if (branches_left_ > 0 && rng_.percent(15)) {
    --branches_left_;
    const Family& family = next_family(type, operand.format);
    return junction(leaf(type), family);
  }
  return is_integer(type) && rng_.percent(8) ? start() : leaf(type);
}

const Family& Chain::next_family(Scalar type, const ops::FloatFormat* format) {
  const std::vector<Family>& families = vocabulary_.at(kind_of(type));
  // To their type, halves are just integers.
  const auto reads_format = [&](const Family& family) {
    return family.sockets.front().operand().format == format ? family.first().weight : 0;
  };
  if (format != nullptr && rng_.percent(80) && std::ranges::any_of(families, reads_format)) {
    return rng_.weighted(families, reads_format);
  }
  if (rng_.percent(14)) {
    const auto same =
        std::ranges::find(families, last_family_, [](const Family& family) { return family.first().family(); });
    if (same != families.end()) return *same;
  }
  const auto rare_weight = [&](const Family& family) {
    const Op& op = family.first();
    return !family.is_everyday() && op.feature == theme_.value_or(op.feature) ? op.weight * op.weight : 0;
  };
  if (rng_.percent(rare_percent_) && std::ranges::any_of(families, rare_weight)) {
    return rng_.weighted(families, rare_weight);
  }
  return rng_.weighted(families, [](const Family& family) { return family.is_everyday() ? family.first().weight : 0; });
}

const Family& Chain::family_after(const Expr& value) { return next_family(value.type.scalar, format_of(value)); }

std::vector<Expr> Chain::operands_around(const Socket& socket, Expr value) {
  std::vector<Expr> operands(socket.op->operands.size());
  for (size_t position = 0; position < operands.size(); ++position) {
    if (position != socket.position) operands[position] = side(socket.op->operands[position]);
  }
  operands[socket.position] = std::move(value);
  return operands;
}

Expr Chain::junction(Expr value, const Family& family) {
  const Socket socket = family.socket_for(value.type.scalar, rng_);
  std::vector<Expr> operands = operands_around(socket, std::move(value));
  last_family_ = socket.op->family();
  return results_.emplace_back(draft_.apply(*socket.op, std::move(operands)));
}

Expr Chain::cast(Expr value, Scalar to) {
  const Scalar from = value.type.scalar;
  if (from == to) return value;
  widened_from_.reset();
  if (is_integer(from) && bits_of(to) > bits_of(from)) widened_from_ = from;
  if (is_float(from) && rng_.percent(50)) return draft_.apply(conversion(to, from), {std::move(value)});
  return convert(std::move(value), to);
}

Expr Chain::perhaps_cast(Expr value) {
  const Scalar type = value.type.scalar;
  if (type == kBool) return rng_.percent(55) ? cast(std::move(value), random_type()) : value;
  if (!rng_.percent(format_of(value) != nullptr ? 5 : is_float(type) ? 15 : 22)) return value;
  const Scalar other = rng_.pick(kIntegers);
  if (!vocabulary_.contains(kind_of(other)) || rng_.percent(40)) return cast(std::move(value), random_type());
  value = cast(std::move(value), other);
  // C++ promotes a narrow value again as soon as it is used.
  return bits_of(other) < 32 && rng_.percent(50) ? cast(std::move(value), rng_.pick({kI32, kU32})) : value;
}

Expr Chain::extend(Expr value, int operations) {
  for (int done = 0; done < operations; ++done) {
    const Family& family = family_after(value);
    value = perhaps_cast(junction(std::move(value), family));
  }
  return value;
}

Expr Chain::through(std::string_view op_class, std::optional<Expr> value) {
  const auto weight_of = [&](const Family& family) { return family.op_class == op_class ? family.first().weight : 0; };
  const auto has_class = [&](Scalar type) {
    return vocabulary_.contains(kind_of(type)) && std::ranges::any_of(vocabulary_.at(kind_of(type)), weight_of);
  };
  if (!value || !has_class(value->type.scalar)) {
    const Scalar type =
        rng_.weighted(kTypeWeights, [&](const TypeWeight& row) { return has_class(row.type) ? row.weight : 0; }).type;
    value = value ? cast(*std::move(value), type) : leaf(type);
  }
  const Family& family = rng_.weighted(vocabulary_.at(kind_of(value->type.scalar)), weight_of);
  return junction(*std::move(value), family);
}

Expr Chain::widened(int operations) {
  const Scalar first = rng_.pick({kI32, kU32});
  const Family& opening = next_family(first);
  Expr value = junction(leaf(first), opening);
  const Scalar narrow = value.type.scalar;
  if (!is_integer(narrow) || bits_of(narrow) == 64 || !vocabulary_.contains(kU64)) {
    return extend(std::move(value), operations - 1);
  }
  const Scalar wide = rng_.pick({kI64, kU64});
  value = cast(std::move(value), wide);
  // Sums and products are what overflow the narrow type.
  const Op& work = op_for(rng_.pick({"add", "sub", "mul"}), wide);
  value = junction(std::move(value), {{{&work, 0}, {&work, 1}}});
  value = extend(std::move(value), operations - 3);
  if (!is_integer(value.type.scalar)) return value;
  const Op& shift = op_for("shr", value.type.scalar);
  value = draft_.apply(shift, {std::move(value), side(shift.operands[1])});
  return rng_.percent(65) ? cast(std::move(value), narrow) : value;
}

std::array<Expr, 2> Chain::siblings_of(const Expr& value) {
  const Scalar type = value.type.scalar;
  const Family& family = family_after(value);
  const Socket socket = family.socket_for(type, rng_);
  std::vector<Expr> operands = operands_around(socket, value);
  const Expr first = draft_.apply(*socket.op, operands);

  const auto is_alike = [&](const Family& other) {
    return other.op_class == family.op_class ? other.first().weight : 0;
  };
  const Family& alike = rng_.percent(25) ? family : rng_.weighted(vocabulary_.at(kind_of(type)), is_alike);
  const Op& op = *alike.socket_for(type, rng_).op;
  if (rng_.percent(30)) rng_.shuffle(operands);
  while (operands.size() < op.operands.size()) operands.push_back(side(op.operands[operands.size()]));
  operands.resize(op.operands.size());
  if (&op == socket.op || rng_.percent(20)) {
    Expr& changed = operands[rng_.below(operands.size())];
    changed = rng_.percent(50) ? extend(changed, 1) : side({changed.type.scalar});
  }
  return {first, draft_.apply(op, std::move(operands))};
}

Expr Chain::condition_on(Expr value) {
  const Scalar type = value.type.scalar;
  if (type == kBool) return value;
  const Op& comparison = op_for(rng_.pick(ops::kComparisons).name, type);
  return draft_.apply(comparison, {std::move(value), side({type})});
}

}  // namespace warpdiff
