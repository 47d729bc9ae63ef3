#include "corpus/triage/culprit.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "corpus/triage/generalise.h"
#include "corpus/triage/slice.h"
#include "corpus/triage/variations.h"
#include "generator/edit/dead_code.h"
#include "generator/edit/queries.h"
#include "generator/ir/build.h"

namespace warpdiff {
namespace {

// So many kinds of consumer must go wrong on a value before the blame moves to the value itself.
constexpr size_t kManyConsumers = 2;

using Consumers = std::vector<std::pair<std::string, Expr>>;  // By their kind.

// Those that rely on what the compiler believes about a value's sign, range and bits.
void add_integer_consumers(const Expr& typed, Consumers& consumers) {
  const Scalar type = typed.type.scalar;
  const Word half = bits_of(type) / 2;
  for (const char* family : {"shl", "shr"}) {
    consumers.emplace_back("shift", binary(family, typed, constant(Scalar::kU32, half - 1)));
  }
  consumers.emplace_back("compare", binary("lt", typed, constant(type, 1)));
  consumers.emplace_back("compare", binary("gt", typed, constant(type, Word{1} << half)));
  consumers.emplace_back("max", binary("max", typed, constant(type, 5)));
  consumers.emplace_back("divide", binary("div", typed, constant(type, 4)));
  const Expr divisor = convert(binary("or", builtin(Builtin::kThread), constant(Scalar::kU32, 3)), type);
  consumers.emplace_back("divide", binary("rem", typed, divisor));
  consumers.emplace_back("mask", binary("and", typed, constant(type, Word{3} << (bits_of(type) - 2))));
  consumers.emplace_back("convert", binary("and", typed, constant(type, low_mask(static_cast<int>(half)))));
  for (const Scalar to : {Scalar::kI16, Scalar::kI64}) consumers.emplace_back("convert", convert(typed, to));
  consumers.emplace_back("float", convert(typed, Scalar::kF32));
  for (const Op& op : all_ops()) {
    if (op.family().starts_with("ptx_cvt_sat") && op.operands.front().type == type) {
      consumers.emplace_back("saturate", operation(op, {typed}));
    }
  }
}

// Those that read its bits as a float of the same width.
void add_float_consumers(const Expr& bits, Consumers& consumers) {
  const int width = bits_of(bits.type.scalar);
  for (const Op& op : all_ops()) {
    if (op.operands.size() != 1 || op.weight == 0 || !kDefaultTarget.meets(op.needs)) continue;
    const Scalar taken = op.operands.front().type;
    if (bits_of(taken) != width || op.operands.front().domain.kind != Domain::Kind::kAny) continue;
    if (is_float(taken) && op.feature != Feature::kRounding) {
      consumers.emplace_back(op.name, operation(op, {operation(op_for("from_bits", taken), {bits})}));
    } else if (op.feature == Feature::kHalf) {
      consumers.emplace_back(stem_of(op), operation(op, {bits}));
    }
  }
}

Consumers consumers_of(const Expr& value) {
  Consumers consumers;
  for (const Scalar type : kIntegers) {
    if (bits_of(type) != bits_of(value.type.scalar)) continue;
    add_integer_consumers(convert(value, type), consumers);
    if (!info(type).is_signed) add_float_consumers(convert(value, type), consumers);
  }
  return consumers;
}

bool has_arithmetic(const Expr& expr) {
  return any_node(expr, [](const Expr& part) { return is_application(part) && !is_conversion(part); });
}

void add_curing_values(const CureTree& tree, std::set<const Expr*>& curing) {
  if (tree.cures) curing.insert(tree.expr);
  for (const CureTree& operand : tree.operands) add_curing_values(operand, curing);
}

// Arithmetic that reduction could not remove, though the tree has no cure in it. Its mere presence sets the compiler
// off.
void add_bystanders(const Expr& expr, const std::set<const Expr*>& curing, std::vector<Expr>& bystanders) {
  if (curing.contains(&expr)) return;
  if (any_node(expr, [&](const Expr& part) { return curing.contains(&part); })) {
    for (const Expr& operand : expr.operands) add_bystanders(operand, curing, bystanders);
  } else if (has_arithmetic(expr)) {
    bystanders.push_back(expr);
  }
}

}  // namespace

CulpritSearch::CulpritSearch(const Program& reduced, const CureTree& tree, const Program& witness, Trial& trial)
    : witness_(witness), trial_(trial) {
  std::set<const Expr*> curing;
  add_curing_values(tree, curing);
  for (const Stmt& stmt : reduced.kernel.body) {
    if (stores_output(reduced, stmt)) add_bystanders(std::get<Assign>(stmt.node).value, curing, bystanders_);
  }
  if (bystanders_.empty()) return;
  // Were they wrong themselves, every consumer would seem to be.
  const std::optional<Specimen> alone = specimen_of(computing(constant(Scalar::kU32, 0)));
  if (!alone || !trial.passes({&*alone, 1}).front()) bystanders_.clear();
}

const CureTree* CulpritSearch::under(const CureTree& tree, Remedy remedy) {
  for (const CureTree& operand : tree.operands) {
    if (operand.operands.empty()) continue;
    if (const CureTree* deeper = under(operand, remedy)) return deeper;
    if (!operand.cures) continue;
    failing_consumers_ =
        many_failing_consumers(*operand.expr, {.tree = pattern_tree_cut_at_root(operand), .remedy = remedy});
    if (!failing_consumers_.empty()) return &operand;
  }
  return nullptr;
}

void CulpritSearch::drop_lesser_stand_ins(const CureTree& culprit, Pattern& pattern) {
  std::vector<std::string> kept = {pattern.tree.labels.front()};
  for (const std::string& label : pattern.tree.labels | std::views::drop(1)) {
    if (!many_failing_consumers(with_row(*culprit.expr, *find_op(label)), pattern).empty()) kept.push_back(label);
  }
  pattern.tree.labels = std::move(kept);
}

Program CulpritSearch::computing(Expr value) const {
  Program program = with_only_output(witness_, std::move(value));
  for (const Expr& bystander : bystanders_) {
    Stmt store = store_to_new_output(program, bystander);
    program.kernel.body.push_back(std::move(store));
  }
  return program;
}

Labels CulpritSearch::many_failing_consumers(const Expr& value, const Pattern& cure) {
  Variations<std::pair<std::string, std::string>> variations;
  for (const auto& [kind, consumer] : consumers_of(value))
    variations.add(computing(consumer), {kind, label_for(consumer)});
  Labels kinds;
  Labels consumers;
  for (const auto& [kind, label] : variations.lessons(trial_, [&](const auto&) { return cure; })) {
    kinds.insert(kind);
    consumers.insert(label);
  }
  return kinds.size() >= kManyConsumers ? consumers : Labels();
}

bool needs_bystander(const Program& reduced) {
  Program live = reduced;
  sweep_dead_code(live);
  if (count_statements(live) < count_statements(reduced)) return true;
  const auto leads_elsewhere = [](const Expr& part) {
    return part.is_call() || (part.kind == Expr::Kind::kVariable && part.type.is_scalar());
  };
  int outputs = 0;
  bool has_one_apart = false;
  for (const Stmt& stmt : reduced.kernel.body) {
    if (!stores_output(reduced, stmt)) continue;
    const Expr& value = std::get<Assign>(stmt.node).value;
    ++outputs;
    has_one_apart |= has_arithmetic(value) && !any_node(value, leads_elsewhere);
  }
  return outputs > 1 && has_one_apart;
}

Program with_only_output(Program program, Expr value) {
  std::erase_if(program.kernel.body, [&](const Stmt& stmt) { return stores_output(program, stmt); });
  Stmt store = store_to_new_output(program, std::move(value));
  program.kernel.body.push_back(std::move(store));
  return program;
}

}  // namespace warpdiff
