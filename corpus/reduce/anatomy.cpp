#include "corpus/reduce/anatomy.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>

#include "corpus/reduce/plain_values.h"
#include "generator/edit/queries.h"
#include "generator/edit/slots.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

// Bulk. An operation outweighs the two conversions that may be needed to bypass it; a parameter, the local and the
// assignment that inlining makes of it; a function, the jumps that its returns become.
constexpr size_t kLeaf = 1;
constexpr size_t kConversion = 1;
constexpr size_t kOperation = 3;
constexpr size_t kInvocation = 8;
constexpr size_t kStatement = 4;
constexpr size_t kCompound = 10;
constexpr size_t kDeclaration = 2;
constexpr size_t kParameter = 7;
constexpr size_t kFunction = 30;
constexpr size_t kLaunch = 140;  // More than the loops that stand for its grid.

// Oddness of leaves. An input's first use has none.
constexpr size_t kRepeatedInput = 1;
constexpr size_t kConstantValue = 2;
constexpr size_t kNamedValue = 6;
// These outweigh the wider types and the constants that doing without them takes.
constexpr size_t kNarrowing = 16;
constexpr size_t kLoopForm = 8;

// Plainest first.
constexpr auto kPlainTypes =
    std::to_array<Scalar>({Scalar::kU32, Scalar::kI32, Scalar::kBool, Scalar::kU64, Scalar::kI64, Scalar::kU16,
                           Scalar::kI16, Scalar::kU8, Scalar::kI8, Scalar::kF32, Scalar::kF64});

template <typename Enum>
size_t rank(Enum value) {
  return static_cast<size_t>(value);
}

size_t oddness_of(Scalar type) { return std::ranges::find(kPlainTypes, type) - kPlainTypes.begin(); }

// A variant's name is longer than that of the operation it varies.
size_t oddness_of(const Op& op) {
  const size_t place = std::ranges::find(kPlainFamilies, op.family()) - kPlainFamilies.begin();
  if (op.family() == "cvt" && bits_of(op.result) < bits_of(op.operands[0].type)) return kNarrowing;
  return place < kPlainFamilies.size() ? place : place + op.family().size();
}

size_t oddness_of(const IntrinsicRow& row) {
  return std::count_if(all_intrinsics().data(), &row,
                       [&](const IntrinsicRow& plainer) { return plainer.role == row.role; });
}

size_t oddness_of_number(Word bits, Scalar type) {
  if (bits == 0) return 0;
  if (is_float(type)) return bits == constant_one(type).bits ? 1 : 2 + std::popcount(bits);
  const Word complement = truncate(~bits, type);
  const bool is_negative = type != Scalar::kBool && std::popcount(complement) < std::popcount(bits);
  const Word magnitude = is_negative ? complement : bits;
  return 2 * std::bit_width(magnitude) + std::popcount(magnitude) + (is_negative ? 4 : 0);
}

Part hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

class Dissection {
 public:
  explicit Dissection(const Program& program) : program_(program) {
    for (const Record& record : program.records) add(record);
    for (const Variable& global : program.globals) add(global, global.storage == Storage::kRow ? 0 : kDeclaration);
    for_each_function(program, [&](const Function& function) { add(function); });
    for (const Spelling spelling : program.spellings) add_part(hash_of(info(spelling).name), kFunction, 0);
    add_attribute("resident_blocks", rank(program.resident_blocks > 0));
    add_attribute("max_registers", rank(program.max_registers > 0));
    add_attribute("returns_before_barriers", rank(program.returns_before_barriers));
    add_attribute("cluster", program.shape.cluster - 1);
    add_attribute("block", rank(program.shape.block[1] > 1) + rank(program.shape.block[2] > 1));
  }

  Anatomy finish() && {
    // Equal pieces are told apart by number.
    Parts& parts = anatomy_.parts;
    std::ranges::sort(parts);
    for (size_t index = 1; index < parts.size(); ++index) parts[index] = std::max(parts[index], parts[index - 1] + 1);
    return std::move(anatomy_);
  }

 private:
  void add_part(Part part, size_t bulk, size_t oddness) {
    anatomy_.parts.push_back(part);
    anatomy_.size.bulk += bulk;
    anatomy_.size.oddness += oddness;
  }

  void add_attribute(std::string_view owner, size_t oddness) {
    if (oddness > 0) add_part(combine(hash_of(owner), oddness), 0, oddness);
  }

  static size_t elements_in(const Type& type) {
    size_t count = 1;
    for (const uint32_t extent : type.extents) count *= extent;
    return count;
  }

  void add(const Record& record) {
    add_part(hash_of(record.name), kDeclaration, 0);
    add_attribute(record.name, rank(record.kind) + rank(record.alignment > 0));
    for (const Field& field : record.fields) {
      add_part(combine(hash_of(record.name), hash_of(field.name)), kDeclaration, 0);
      add_attribute(field.name, elements_in(field.type) - 1 + rank(field.bit_width > 0));
    }
  }

  void add(const Variable& declared, size_t bulk) {
    const size_t qualifiers = rank(declared.is_volatile) + rank(declared.is_restrict) + rank(declared.decays) +
                              rank(declared.is_grid_constant) + std::bit_width(declared.alignment);
    if (declared.storage == Storage::kRow) {
      anatomy_.size.clutter += elements_in(declared.type) + declared.fill.near.size();
      add_attribute(declared.name, qualifiers + rank(is_output(declared) && declared.fill != Fill{}));
      return;
    }
    add_part(hash_of(declared.name), bulk, 0);
    add_attribute(declared.name, qualifiers + rank(declared.storage) + elements_in(declared.type) - 1);
  }

  void add(const Function& function) {
    add_part(hash_of(function.name), &function == &program_.kernel ? kLeaf : kFunction, 0);
    add_attribute(function.name, rank(function.inlining) + rank(function.is_template));
    for (const Variable& parameter : function.parameters) add(parameter, kParameter);
    for (const Variable& local : function.locals) add(local, kDeclaration);
    add(function.body, hash_of(function.name));
  }

  void add(const Block& block, Part owner) {
    for (const Stmt& stmt : block) {
      const Part self = add_node(stmt, owner);
      ++anatomy_.statements;
      size_t position = 0;
      for_each_operand(stmt, [&](const Expr& operand, Use) { add(operand, combine(self, position++)); });
      for_each_body(stmt, [&](const Block& body) { add(body, self); });
    }
  }

  // Gives the statement's own hash.
  Part add_node(const Stmt& stmt, Part owner) {
    const auto node = [&](std::string_view name, size_t bulk, size_t oddness = 0) {
      const Part self = combine(stmt.node.index(), hash_of(name));
      add_part(combine(owner, self), bulk, 0);
      add_attribute(name, oddness);
      return self;
    };
    return std::visit(
        Overloaded{
            [&](const Assign& assign) {
              const Expr* root = root_variable(assign.place);
              return node(root != nullptr ? std::string_view(root->name) : "", kStatement);
            },
            [&](const Evaluate& evaluate) { return node(evaluate.call.name, kStatement); },
            [&](const If& branch) { return node("if", kCompound, rank(!branch.else_body.empty())); },
            [&](const Loop& loop) {
              const size_t step = oddness_of_number(truncate(loop.step, Scalar::kI32), Scalar::kI32);
              return node(loop.label, kCompound + kStatement,
                          kLoopForm * rank(loop.form) + step + rank(loop.unroll.has_value()));
            },
            [&](const Switch& selection) {
              return node(selection.label, kCompound + selection.cases.size(), selection.cases.size());
            },
            [&](const Scope& scope) { return node(scope.label, kStatement, rank(scope.is_lambda)); },
            [&](const Jump& jump) { return node(jump.label, kStatement); },
            [&](const Return&) { return node("return", kStatement); },
            [&](const Intrinsic& intrinsic) {
              const IntrinsicRow& row = *intrinsic.row;
              return node(row.name, intrinsic.operands.empty() ? kStatement : kCompound, oddness_of(row));
            },
            [&](const ChildLaunch& launch) { return node(launch.call.name, kLaunch, rank(launch.stream)); },

        },
        stmt.node);
  }

  void add(const Expr& expr, Part consumer) {
    if (const Variable* row = row_of(program_, expr)) return add_slot(*row, expr.operands[1].bits, consumer);
    const Part name = hash_of(expr.op != nullptr ? expr.op->name : expr.name);
    const Part self = combine(name + rank(expr.kind), expr.bits);
    const auto [bulk, oddness] = weight_of(expr);
    add_part(combine(consumer, self), bulk, oddness + oddness_of(expr.type.scalar));

    size_t previous = 0;
    for (size_t position = 0; position < expr.operands.size(); ++position) {
      const Expr& operand = expr.operands[position];
      const size_t before = anatomy_.size.bulk;
      add(operand, combine(self, position));
      // The larger operand goes first, and a constant last.
      const size_t weight = operand.kind == Expr::Kind::kConstant ? 0 : anatomy_.size.bulk - before;
      if (position == 1 && expr.op != nullptr && weight > previous) anatomy_.size.clutter += kOperandsOutOfOrder;
      previous = weight;
    }
  }

  static std::pair<size_t, size_t> weight_of(const Expr& expr) {
    using enum Expr::Kind;
    switch (expr.kind) {
      case kConstant: return {kLeaf, kConstantValue + oddness_of_number(expr.bits, expr.type.scalar)};
      case kBuiltin: return {kLeaf, kNamedValue + rank(expr.name != "thread")};
      case kVariable: return {kLeaf, kNamedValue};
      case kApply: return {is_conversion(expr) ? kConversion : kOperation, oddness_of(*expr.op)};
      case kCall:
      case kCallEither: return {kInvocation, 0};
      case kIndex:
      case kField:
      case kByte:
      case kAddress:
      case kChoose:
      case kSpace: break;
    }
    return {kOperation, 0};
  }

  void add_slot(const Variable& row, Word slot, Part consumer) {
    std::vector<Word>& seen = slots_seen_[&row];
    const bool is_repeated = std::ranges::count(seen, slot) > 0;
    if (!is_repeated) {
      anatomy_.size.clutter += rank(slot != seen.size());
      seen.push_back(slot);
    }
    // Sweeping renumbers the outputs.
    const Part self = combine(hash_of(row.name), row.is_const ? slot : 0);
    add_part(combine(consumer, self), kLeaf, oddness_of(row.type.scalar) + (is_repeated ? kRepeatedInput : 0));
  }

  // More than the slots that a swap puts out of order.
  static constexpr size_t kOperandsOutOfOrder = 64;

  const Program& program_;
  Anatomy anatomy_;
  std::map<const Variable*, std::vector<Word>> slots_seen_;
};

}  // namespace

Anatomy anatomy_of(const Program& program) { return Dissection(program).finish(); }

Parts without(const Parts& parts, const Parts& other) {
  Parts rest;
  std::ranges::set_difference(parts, other, std::back_inserter(rest));
  return rest;
}

}  // namespace warpdiff
