#include "corpus/patterns/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "generator/ir/intrinsic.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

std::string storage_label(const Variable& variable) {
  switch (variable.storage) {
    case Storage::kShared:
    case Storage::kDynamicShared: return "shared memory";
    case Storage::kConstant:
    case Storage::kHostConstant: return "constant table";
    case Storage::kDevice: return "device variable";
    case Storage::kLocal: return variable.type.is_array() ? "local array" : "";
    case Storage::kReference:
    case Storage::kArgument:
    case Storage::kBuffer:
    case Storage::kRow: break;
  }
  return "";
}

std::string construct_label(const Expr& expr, const Function& around) {
  if (expr.is_call() && (expr.name == around.name || expr.other_name == around.name)) return "recursion";
  if (expr.kind == Expr::Kind::kSpace) return "address space";
  return expr.kind == Expr::Kind::kByte ? "byte view" : "";
}

std::string role_of(const Stmt& stmt, const Expr& operand) {
  const auto* loop = std::get_if<Loop>(&stmt.node);
  if (loop == nullptr) return "operand";
  if (&operand == &loop->start) return "start";
  if (&operand == &loop->limit) return "limit";
  if (loop->stride && &operand == &*loop->stride) return "stride";
  return loop->side_entry && &operand == &*loop->side_entry ? "entry" : "condition";
}

void add_variable_labels(const std::vector<Variable>& variables, Labels& labels) {
  for (const Variable& variable : variables) {
    labels.insert(storage_label(variable));
    if (variable.is_volatile) labels.insert("volatile");
    if (variable.is_grid_constant) labels.insert("grid constant");
    if (variable.type.pointer != Pointer::kNone) labels.insert("pointer");
  }
}

Labels labels_of_intrinsics(bool must_cooperate) {
  Labels labels;
  for (const IntrinsicRow& row : all_intrinsics()) {
    if (!must_cooperate || row.effects.cooperates()) labels.emplace(row.label);
  }
  return labels;
}

}  // namespace

std::string label_for(const Expr& expr) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case kConstant: return kConstantLabel;
    case kBuiltin: return "thread index";
    case kApply: return expr.op->name;
    case kVariable:
    case kIndex:
    case kField:
    case kByte: return "load." + std::string(info(expr.type.scalar).name);
    case kAddress: return "address";
    case kChoose: return "choice";
    case kCall:
    case kCallEither: return "call";
    case kSpace: break;
  }
  return expr.name;
}

std::string label_for(const Stmt& stmt) {
  return std::visit(Overloaded{
                        [](const Assign&) -> std::string { return "assignment"; },
                        [](const Evaluate&) -> std::string { return "call"; },
                        [](const If&) -> std::string { return "if"; },
                        [](const Loop& loop) -> std::string { return loop.side_entry ? "two-entry loop" : "loop"; },
                        [](const Switch&) -> std::string { return "switch"; },
                        [](const Scope& scope) -> std::string { return scope.is_lambda ? "lambda" : "block"; },
                        [](const Jump&) -> std::string { return "jump"; },
                        [](const Return& exit) -> std::string { return exit.value ? "result" : "return"; },
                        [](const Intrinsic& intrinsic) { return std::string(intrinsic.row->label); },
                        [](const ChildLaunch&) -> std::string { return "child launch"; },

                    },
                    stmt.node);
}

std::vector<std::pair<std::string, const Expr*>> consumed_values(const Stmt& stmt) {
  std::vector<std::pair<std::string, const Expr*>> values;
  for_each_operand(stmt, [&](const Expr& operand, Use use) {
    if (use == Use::kValue) values.emplace_back(role_of(stmt, operand) + " of " + label_for(stmt), &operand);
  });
  for (const Expr* place : memory_operands_of(stmt)) {
    if (place->operands.size() == 2) values.emplace_back("address of " + label_for(stmt), &place->operands[1]);
  }
  return values;
}

std::string label_for(const Function& function) {
  if (function.is_child) return "child launch";
  return function.inlining == Inlining::kNever ? "noinline function" : "inlined function";
}

Labels constructs_of(const Program& program) {
  Labels labels;
  add_variable_labels(program.globals, labels);
  if (!program.records.empty()) labels.insert("struct");
  for (const Spelling spelling : program.spellings) labels.emplace(info(spelling).label);
  if (calls_indirectly(program)) labels.insert("function pointer");
  for (const Function& function : program.functions) labels.insert(label_for(function));
  for_each_function(program, [&](const Function& function) {
    add_variable_labels(function.locals, labels);
    add_variable_labels(function.parameters, labels);
    for_each_stmt(function.body, [&](const Stmt& stmt) { labels.insert(label_for(stmt)); });
    for_each_expr(program, function.body,
                  [&](const Expr& expr, Use) { labels.insert(construct_label(expr, function)); });
  });
  for (const char* ordinary : {"", "assignment", "call", "result", "block"}) labels.erase(ordinary);
  return labels;
}

Labels families_of(const Program& program) {
  Labels labels;
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.kind == Expr::Kind::kApply && !is_opaque(expr)) labels.emplace(expr.op->family());
    });
  });
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    const std::string& name = intrinsic.row->name;
    if (!name.starts_with('@')) labels.insert(name.substr(0, name.find('.')));
  });
  labels.erase("cvt");
  return labels;
}

Labels vocabulary_of(const Program& program) {
  Labels labels = constructs_of(program);
  labels.merge(families_of(program));
  return labels;
}

Labels shared(const Labels& one, const Labels& other) {
  Labels both;
  std::ranges::set_intersection(one, other, std::inserter(both, both.end()));
  return both;
}

Labels unusual_control_in(const Labels& labels) {
  return shared(labels, {"recursion", "two-entry loop", "function pointer", "child launch"});
}

const Labels& intrinsic_labels() {
  static const Labels kLabels = labels_of_intrinsics(false);
  return kLabels;
}

const Labels& cooperating_labels() {
  static const Labels kLabels = labels_of_intrinsics(true);
  return kLabels;
}

std::string stem_of(const Op& op) {
  static const Labels kVariants = {"ptx", "nsw", "NaN", "rn", "rz", "ru", "rd", "rni", "rzi", "rmi", "rpi"};
  static const Labels kSwizzles = {"low", "high", "swap", "both"};
  std::vector<std::string> kept;
  for (const auto part : std::views::split(op.family(), '_')) {
    const std::string word(part.begin(), part.end());
    const size_t digit = word.find_first_of("0123456789");
    const std::string kind = digit == std::string::npos ? "" : word.substr(0, digit);
    if (kind == "s" || kind == "u") {
      // A conversion to an integer is another thing than one to a float.
      if (op.family().starts_with("ptx_cvt")) kept.emplace_back("int");
    } else if (kind != "f" && kind != "bf" && kind != "e" && !kVariants.contains(word)) {
      kept.push_back(kSwizzles.contains(word) ? "swizzle" : word);
    }
  }
  return fmt::to_string(fmt::join(kept, "_"));
}

bool is_opaque(const Expr& expr) { return expr.kind == Expr::Kind::kApply && expr.op->name.starts_with("opaque"); }

}  // namespace warpdiff
