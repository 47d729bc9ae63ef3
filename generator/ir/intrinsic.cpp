#include "generator/ir/intrinsic.h"

#include <stdexcept>
#include <unordered_map>

#include "generator/intrinsics/table.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

constexpr auto kIntrinsicSources = std::to_array<void (*)(intrinsics::Table&)>({
    intrinsics::add_barriers,
    intrinsics::add_collectives,
    intrinsics::add_atomics,
    intrinsics::add_raw_atomics,
    intrinsics::add_hints,
    intrinsics::add_loads_and_stores,
    intrinsics::add_signals,
    intrinsics::add_async_copies,
    intrinsics::add_mbarriers,
    intrinsics::add_bulk_copies,
    intrinsics::add_matrix_moves,
    intrinsics::add_matrix_products,
});

struct IntrinsicTable {
  intrinsics::Table rows;
  std::unordered_map<std::string_view, std::vector<const IntrinsicRow*>> by_name;

  IntrinsicTable() {
    for (const auto add_rows : kIntrinsicSources) add_rows(rows);
    for (const IntrinsicRow& row : rows) by_name[row.name].push_back(&row);
  }
};

const IntrinsicTable& intrinsic_table() {
  static const IntrinsicTable kTable;
  return kTable;
}

}  // namespace

std::span<const IntrinsicRow> all_intrinsics() { return intrinsic_table().rows; }

const IntrinsicRow* find_intrinsic(std::string_view name, Scalar first_operand) {
  const auto found = intrinsic_table().by_name.find(name);
  if (found == intrinsic_table().by_name.end()) return nullptr;
  for (const IntrinsicRow* row : found->second) {
    if (row->parameter(0).value.type == first_operand) return row;
  }
  return found->second.front();
}

const IntrinsicRow& intrinsic_named(std::string_view name, Scalar first_operand) {
  const IntrinsicRow* row = find_intrinsic(name, first_operand);
  if (row == nullptr) throw std::logic_error("no intrinsic " + std::string(name));
  return *row;
}

FeatureSet features_of(const IntrinsicRow& row) {
  FeatureSet features;
  features.add(row.feature);
  if (row.role == Role::kAtomic) features.add(Feature::kAtomics);
  for (const Scalar result : row.results) features.add(features_of(result));
  for (const Parameter& parameter : row.parameters) {
    features.add(features_of(parameter.value.type));
    if (parameter.kind == Parameter::Kind::kPolicy) features.add(Feature::kCacheHints);
  }
  return features;
}

}  // namespace warpdiff
