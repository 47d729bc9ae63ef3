#include "corpus/triage/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/triage/sketch.h"
#include "generator/edit/declarations.h"
#include "generator/emit/cuda_words.h"
#include "generator/ir/names.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

std::vector<const Expr*> statement_operands(const Program& program) {
  std::vector<const Expr*> operands;
  for_each_function(program, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      for_each_operand(stmt, [&](const Expr& operand, Use) { operands.push_back(&operand); });
    });
  });
  return operands;
}

// The part of `expr` around which its twin has an opaque operation.
const Expr* hidden_in(const Expr& expr, const Expr& twin) {
  if (is_opaque(twin) && !is_opaque(expr)) return &expr;
  for (size_t position = 0; position < std::min(expr.operands.size(), twin.operands.size()); ++position) {
    if (const Expr* found = hidden_in(expr.operands[position], twin.operands[position])) return found;
  }
  return nullptr;
}

void add_variable_types(const Expr& expr, Labels& types) {
  if (expr.is_place()) return void(types.emplace(expr.type.is_scalar() ? info(expr.type.scalar).cuda : ""));
  for (const Expr& operand : expr.operands) add_variable_types(operand, types);
}

size_t length_of(const Expr* expr) {
  const std::vector<std::string> sketches = sketches_of(*expr);
  return sketches.empty() ? 0 : sketches.front().size();
}

int loop_depth(const Block& block) {
  int deepest = 0;
  for (const Stmt& stmt : block) {
    const int own = std::holds_alternative<Loop>(stmt.node) ? 1 : 0;
    for_each_body(stmt, [&](const Block& body) { deepest = std::max(deepest, own + loop_depth(body)); });
  }
  return deepest;
}

// CUDA's own name for it, if it has one.
std::string word_for(const IntrinsicRow& row) {
  const std::string callee = row.cuda.substr(0, row.cuda.find('('));
  return row.helpers.empty() && !callee.empty() && std::ranges::all_of(callee, is_name_part) ? callee
                                                                                             : std::string(row.label);
}

std::vector<std::string> constructs_in_words(const Program& program) {
  std::vector<std::string> words;
  const auto add = [&](const std::string& word) {
    if (std::ranges::count(words, word) == 0) words.push_back(word);
  };
  for (const Spelling spelling : program.spellings) add(std::string(info(spelling).label));
  Labels labels = constructs_of(program);
  if (labels.contains("recursion")) labels.erase("inlined function");
  if (labels.contains("two-entry loop")) add("goto into a loop");
  for (const char* rare : {"recursion", "function pointer", "child launch"}) {
    if (labels.contains(rare)) add(rare);
  }
  if (std::ranges::any_of(program.globals, &Variable::is_restrict)) add("__restrict__");
  if (labels.contains("noinline function")) add("__noinline__");
  // A barrier says least, as nearly all that uses shared memory has one.
  for (const bool is_barrier : {false, true}) {
    for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
      if ((intrinsic.row->label == "barrier") == is_barrier) add(word_for(*intrinsic.row));
    });
  }
  if (program.max_registers > 0) add(fmt::format("a cap of {} registers", program.max_registers));
  const FeatureSet features = features_of(program);
  if (features.has(Feature::kBitFields)) add("bit-field");
  if (features.has(Feature::kUnions)) add("union");
  constexpr auto kPlainer = std::to_array<std::pair<const char*, const char*>>({
      {"grid constant", "__grid_constant__"},
      {"volatile", "volatile"},
      {"byte view", "byte access"},
      {"switch", "switch"},
      {"lambda", "lambda"},
      {"shared memory", "__shared__"},
      {"constant table", "__constant__"},
      {"local array", "local array"},
      {"struct", "struct"},
      {"inlined function", "inlined call"},
      {"pointer", "pointer"},
  });
  for (const auto& [label, word] : kPlainer) {
    if (labels.contains(label)) add(word);
  }
  return words;
}

}  // namespace

KernelSubject subject_of(const Dossier& finding) {
  const Program& program = finding.reduced;
  KernelSubject subject = {.constructs = constructs_in_words(program)};
  int depth = 0;
  for_each_function(program, [&](const Function& function) { depth = std::max(depth, loop_depth(function.body)); });
  if (depth > 0) subject.loops = depth > 1 ? "nested loops" : "a loop";

  const std::vector<const Expr*> operands = statement_operands(program);
  const std::vector<const Expr*> twins = finding.cured ? statement_operands(*finding.cured) : operands;
  const Expr* cured = nullptr;
  for (size_t index = 0; index < std::min(operands.size(), twins.size()) && cured == nullptr; ++index) {
    const Expr* hidden = hidden_in(*operands[index], *twins[index]);
    if (hidden == nullptr) continue;
    subject.hidden = sketches_of(*hidden);
    if (const Expr* variable = hidden->is_place() ? root_variable(*hidden) : nullptr)
      subject.hidden = {cuda_name(variable->name)};
    if (hidden->kind == Expr::Kind::kConstant) subject.hidden = {cuda_literal(hidden->type.scalar, hidden->bits)};
    cured = operands[index];
  }
  // Where a spelling or unusual control is at fault, the arithmetic only carries values.
  const bool is_in_construct =
      (cured == nullptr && !program.spellings.empty()) || !unusual_control_in(constructs_of(program)).empty();
  if (operands.empty() || is_in_construct) return subject;
  const Expr* focus = std::ranges::max(operands, {}, length_of);
  if (cured != nullptr && 2 * length_of(cured) >= length_of(focus)) focus = cured;
  subject.expression = sketches_of(*focus);
  Labels types;
  add_variable_types(*focus, types);
  if (types.size() == 1) subject.type = *types.begin();
  return subject;
}

std::vector<std::string> credited_features(Program reduced) {
  sweep_declarations(reduced);
  FeatureSet used = features_of(reduced);
  if (reduced.shape.block[0] == reduced.shape.block_size()) used.remove(Feature::kBlockShapes);
  std::vector<std::string> names;
  for (const FeatureInfo& row : kFeatures) {
    if (used.has(row.feature)) names.emplace_back(row.name);
  }
  return names;
}

}  // namespace warpdiff
