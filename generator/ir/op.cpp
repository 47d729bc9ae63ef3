#include "generator/ir/op.h"

#include <stdexcept>
#include <unordered_map>

#include "generator/ir/float_bits.h"
#include "generator/ops/rows.h"

namespace warpdiff {
namespace {

constexpr auto kRowSources = std::to_array<void (*)(ops::Rows&)>({
    ops::add_arithmetic,     ops::add_logic,      ops::add_conversions,      ops::add_products, ops::add_floats,
    ops::add_opaque,         ops::add_intrinsics, ops::add_packed,           ops::add_dpx,      ops::add_int128,
    ops::add_rounding,       ops::add_half,       ops::add_half_conversions, ops::add_fp8,      ops::add_ptx_bits,
    ops::add_ptx_arithmetic, ops::add_ptx_floats, ops::add_ptx_predicates,   ops::add_video,
});

using RowsByType = std::array<const Op*, kScalars.size()>;

// A name is split at its last dot, so the stem of "cvt.u8.i32" is "cvt.u8".
struct Table {
  ops::Rows rows;
  std::unordered_map<std::string_view, RowsByType> by_stem;
  std::array<RowsByType, kScalars.size()> conversions_to = {};

  Table() {
    for (const auto add_rows : kRowSources) add_rows(rows);
    for (const Op& op : rows) {
      const std::string_view name = op.name;
      const size_t dot = name.rfind('.');
      const auto type = static_cast<size_t>(find_scalar(name.substr(dot + 1)).value());
      by_stem[name.substr(0, dot)][type] = &op;
      if (op.family() == "cvt") conversions_to[static_cast<size_t>(op.result)][type] = &op;
    }
  }

  [[nodiscard]] const Op* find(std::string_view stem, Scalar type) const {
    const auto found = by_stem.find(stem);
    return found == by_stem.end() ? nullptr : found->second[static_cast<size_t>(type)];
  }
};

const Table& table() {
  static const Table kTable;
  return kTable;
}

bool in_range(const Domain& domain, Scalar type, Word value) {
  if (is_float(type)) {
    const long double real = to_real(value, type);
    return real >= static_cast<long double>(domain.low) && real <= static_cast<long double>(domain.high);
  }
  const ops::Wide integer = ops::value_of(value, type);
  return integer >= domain.low && integer <= domain.high;
}

void add_type_feature(FeatureSet& features, Scalar type) {
  if (is_float(type)) {
    features.add(type == Scalar::kF32 ? Feature::kFloat : Feature::kDouble);
  } else if (is_integer(type) && bits_of(type) != 32) {
    features.add(bits_of(type) == 64 ? Feature::kInt64 : Feature::kNarrow);
  }
}

}  // namespace

bool contains(const Domain& domain, Scalar type, Word value) {
  switch (domain.kind) {
    case Domain::Kind::kAny: break;
    case Domain::Kind::kRange: return in_range(domain, type, value);
    case Domain::Kind::kDivisor: return value != 0 && ops::value_of(value, type) != -1;
    case Domain::Kind::kNotNan: return !std::isnan(to_real(value, type));
  }
  return true;
}

std::span<const Op> all_ops() { return table().rows; }

const Op* find_op(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return nullptr;
  const std::optional<Scalar> type = find_scalar(name.substr(dot + 1));
  return type ? table().find(name.substr(0, dot), *type) : nullptr;
}

const Op& op_for(std::string_view family, Scalar type) {
  const Op* op = table().find(family, type);
  if (op == nullptr) throw std::logic_error(ops::join({"no operation ", family, ".", info(type).name}));
  return *op;
}

const Op& conversion(Scalar to, Scalar from) {
  if (to == from) throw std::logic_error(ops::join({"no conversion from ", info(from).name, " to itself"}));
  return *table().conversions_to[static_cast<size_t>(to)][static_cast<size_t>(from)];
}

FeatureSet features_of(const Op& op) {
  FeatureSet features;
  features.add(op.feature);
  add_type_feature(features, op.result);
  for (const Operand& operand : op.operands) add_type_feature(features, operand.type);
  return features;
}

}  // namespace warpdiff
