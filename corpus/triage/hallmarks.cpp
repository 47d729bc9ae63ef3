#include "corpus/triage/hallmarks.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/cure_tree.h"
#include "corpus/triage/slice.h"

namespace warpdiff {
namespace {

const Op* op_at(const PatternNode& node) { return node.labels.empty() ? nullptr : find_op(node.labels.front()); }

bool mentions(const PatternNode& node, const Op& op) {
  return (!node.labels.empty() && node.labels.front() == op.name) ||
         std::ranges::any_of(node.operands, [&](const PatternNode& operand) { return mentions(operand, op); });
}

void add_top_chains(const PatternNode& node, const std::string& above, int left, Labels& chains) {
  const Op* op = op_at(node);
  if (op == nullptr || op->family() == "cvt") return;
  const std::string chain = fmt::format("{} {}", above, op->family());
  if (left == 1) {
    chains.insert(chain);
    return;
  }
  for (const PatternNode& operand : node.operands) add_top_chains(operand, chain, left - 1, chains);
}

const PatternNode* find_cut(const PatternNode& node) {
  if (node.is_cut) return &node;
  for (const PatternNode& operand : node.operands) {
    if (const PatternNode* cut = find_cut(operand)) return cut;
  }
  return nullptr;
}

const PatternNode& under_conversions(const PatternNode& node) {
  const bool converts = op_at(node) != nullptr && op_at(node)->family() == "cvt" && node.operands.size() == 1;
  return converts && op_at(node.operands.front()) != nullptr ? under_conversions(node.operands.front()) : node;
}

// Inline PTX that spells a plain integer operation is as common as that operation.
bool is_common(const std::string& label) {
  constexpr std::string_view kInlinePtx = "ptx_";
  const Op* op = label.starts_with(kInlinePtx) ? find_op(label.substr(kInlinePtx.size())) : find_op(label);
  if (op == nullptr) return find_op(label) == nullptr;
  return !is_float(op->result) && op->feature == Feature::kCore;
}

void add_operations(const PatternNode& node, Labels& operations) {
  if (const Op* op = op_at(node)) {
    const bool converts = op->family() == "cvt";
    if (!converts) operations.emplace(op->family());
    if (converts && op->operands.front().type == Scalar::kBool) operations.emplace("number from bool");
  }
  for (const PatternNode& operand : node.operands) add_operations(operand, operations);
}

}  // namespace

Labels oddities_of(const Example& example) {
  Labels oddities;
  // A later form may only be disguising a constant as x - x or the like.
  if (!example.grouped_because.empty()) return oddities;
  for (const Expr* value : values_of(example.program)) {
    if (value->op == nullptr || value->op->feature == Feature::kCore || value->op->group != Group::kThread) continue;
    if (!example.cause.pattern || !mentions(example.cause.pattern->tree, *value->op)) continue;
    for (size_t position = 0; position < value->operands.size(); ++position) {
      const Expr& operand = value->operands[position];
      if (operand.kind != Expr::Kind::kConstant) {
        if (std::ranges::count(value->operands, operand) > 1) oddities.insert(value->op->name + " repeats");
      } else if (!value->op->operands[position].domain.literal) {
        oddities.insert(fmt::format("{} {}={}", value->op->name, position, operand.bits));
      }
    }
  }
  return oddities;
}

Labels top_chains_of(const Example& example) {
  Labels chains;
  if (example.cause.pattern) add_top_chains(example.cause.pattern->tree, "", 3, chains);
  return chains;
}

Labels producers_of(const Example& example) {
  const std::optional<Pattern>& pattern = example.cause.pattern;
  const PatternNode* cut = pattern && example.grouped_because.empty() ? find_cut(pattern->tree) : nullptr;
  if (cut == nullptr) return {};
  const PatternNode& producer = under_conversions(*cut);
  // With a constant or a repeated operand, it may only be a disguised constant.
  const auto is_plain = [](const PatternNode& operand) { return operand.twin == 0 && operand.labels.empty(); };
  if (op_at(producer) == nullptr || !std::ranges::all_of(producer.operands, is_plain)) return {};
  const Labels constructs = constructs_of(example.program);
  if (constructs.empty() && std::ranges::any_of(producer.labels, is_common)) return {};
  // A conversion goes wrong where a value crosses a call or the like, and it hardly matters which.
  const std::string where = op_at(producer)->family() == "cvt" ? "" : fmt::to_string(fmt::join(constructs, ", "));
  Labels producers;
  for (const std::string& label : producer.labels) producers.insert(fmt::format("{} {}", label, where));
  return producers;
}

Labels fragile_operations_of(const Example& example) {
  const auto is_store = [&](const Stmt& stmt) { return stores_output(example.program, stmt); };
  Labels operations;
  if (example.cause.pattern && constructs_of(example.program).empty() &&
      std::ranges::count_if(example.program.kernel.body, is_store) > 1) {
    add_operations(example.cause.pattern->tree, operations);
  }
  return operations;
}

}  // namespace warpdiff
