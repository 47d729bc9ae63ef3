#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "corpus/reduce/passes.h"
#include "generator/edit/positions.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

bool can_take_over(const Parameter& wanted, const Parameter& had) {
  if (wanted.kind != had.kind) return false;
  return (had.spaces & ~wanted.spaces) == 0 && (had.is_constant || !wanted.is_constant) && wanted.bytes <= had.bytes &&
         wanted.is_typed == had.is_typed && (!wanted.is_typed || wanted.value.type == had.value.type);
}

// Gives the results from `first` on the value of `source`.
void assign_results(const Intrinsic& intrinsic, size_t first, const Expr& source, Block& block) {
  for (const Expr& result : std::span(intrinsic.results).subspan(first)) {
    block.push_back({Assign{result, convert(source, result.type.scalar)}});
  }
}

// With as many of its operands and results as the row takes.
std::optional<Block> with_intrinsic_row(const Intrinsic& old, const IntrinsicRow& row) {
  Intrinsic changed = {&row};
  size_t position = 0;
  for (const Parameter& wanted : row.parameters) {
    while (position < old.operands.size() && !can_take_over(wanted, old.row->parameter(position))) ++position;
    if (position == old.operands.size()) return std::nullopt;
    const Expr& operand = old.operands[position++];
    changed.operands.push_back(wanted.kind == Parameter::Kind::kValue ? convert(operand, wanted.value.type) : operand);
  }
  if (old.results.empty()) return row.results.size() <= 1 ? std::optional(Block{{changed}}) : std::nullopt;
  if (row.results.empty() || row.results.size() > old.results.size() || row.results[0] != old.row->results[0])
    return std::nullopt;
  changed.results.assign(old.results.begin(), old.results.begin() + std::ssize(row.results));
  Block block = {{changed}};
  assign_results(old, row.results.size(), old.results[0], block);
  return block;
}

// The plainest row that keeps each choice of the old one's traits, so that those which matter can stay.
void add_plainer_rows(const Intrinsic& old, std::vector<Block>& forms) {
  const IntrinsicRow& own = *old.row;
  if (own.role == Role::kUnique) return;
  std::set<std::tuple<bool, bool, bool, bool>> seen;
  for (const IntrinsicRow& row : std::span(all_intrinsics().data(), &own)) {
    if (row.role != own.role || row.needs.arch > own.needs.arch || row.effects.convergence > own.effects.convergence)
      continue;
    const std::tuple traits(row.feature == own.feature, row.takes_policy(),
                            row.parameter(0).bytes == own.parameter(0).bytes,
                            row.parameters.size() == own.parameters.size());
    if (seen.contains(traits)) continue;
    if (std::optional<Block> form = with_intrinsic_row(old, row)) {
      seen.insert(traits);
      forms.push_back(*std::move(form));
    }
  }
}

// Its first or last operand goes straight to its results, or to the memory that it writes.
void add_assignments(const Intrinsic& old, std::vector<Block>& forms) {
  std::vector<const Expr*> sources;
  for (size_t position = 0; position < old.operands.size(); ++position) {
    const bool is_mask = position == 0 && old.row->effects.convergence == Group::kMaskedWarp;
    if (!is_mask && old.row->parameter(position).kind != Parameter::Kind::kPolicy)
      sources.push_back(&old.operands[position]);
  }
  if (sources.empty()) return;
  if (old.row->parameter(0).writes && sources.size() > 1) {
    forms.push_back({{Assign{*sources[0], convert(*sources[1], sources[0]->type.scalar)}}});
  }
  if (old.results.empty()) return;
  assign_results(old, 0, *sources.front(), forms.emplace_back());
  if (sources.size() > 1 && !old.row->effects.reads) assign_results(old, 0, *sources.back(), forms.emplace_back());
}

void add_shorter_lists(const Intrinsic& old, std::vector<Block>& forms) {
  for (ptrdiff_t position = 0; old.row->variadic_cuda != nullptr && position < std::ssize(old.operands); ++position) {
    Intrinsic shorter = old;
    shorter.operands.erase(shorter.operands.begin() + position);
    forms.push_back({{std::move(shorter)}});
  }
}

}  // namespace

// Makes an intrinsic a plain assignment or a plainer row of its role, or drops a printed value.
void simplify_intrinsics(Program& program, Sites& sites) {
  for (const Position& position : positions_in(program)) {
    const auto* intrinsic = std::get_if<Intrinsic>(&position.stmt().node);
    if (intrinsic == nullptr) continue;
    std::vector<Block> forms;
    add_assignments(*intrinsic, forms);
    add_plainer_rows(*intrinsic, forms);
    add_shorter_lists(*intrinsic, forms);
    for (Block& form : forms) {
      if (sites.next_is_chosen()) return replace_statement(position, std::move(form));
    }
  }
}

}  // namespace warpdiff
