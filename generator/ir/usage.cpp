#include "generator/ir/usage.h"

#include <algorithm>

#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

void add_type(const Type& type, FeatureSet& features) {
  if (type.pointer != Pointer::kNone) features.add(Feature::kPointers);
  if (type.extents.size() > 1) features.add(Feature::kArrays);
  if (type.record.empty()) features.add(features_of(type.scalar));
}

void add_record(const Record& record, FeatureSet& features) {
  switch (record.kind) {
    case Record::Kind::kClass: features.add(Feature::kConstructors); [[fallthrough]];
    case Record::Kind::kStruct: features.add(Feature::kStructs); break;
    case Record::Kind::kUnion: features.add(Feature::kUnions); break;
    case Record::Kind::kVector: features.add(Feature::kVectors); break;
  }
  for (const Field& field : record.fields) {
    add_type(field.type, features);
    if (field.bit_width > 0) features.add(Feature::kBitFields);
  }
}

void add_variable(const Variable& variable, FeatureSet& features) {
  add_type(variable.type, features);
  if (variable.is_volatile) features.add(Feature::kVolatile);
  if (variable.is_restrict) features.add(Feature::kRestrict);
  if (variable.is_grid_constant) features.add(Feature::kGridConstants);
  switch (variable.storage) {
    case Storage::kLocal:
      if (variable.type.is_array()) features.add(Feature::kArrays);
      break;
    case Storage::kReference: features.add(Feature::kPointers); break;
    case Storage::kDynamicShared: features.add(Feature::kDynamicShared); [[fallthrough]];
    case Storage::kShared: features.add(Feature::kShared); break;
    case Storage::kConstant:
    case Storage::kHostConstant: features.add(Feature::kTables); break;
    case Storage::kArgument:
      if (variable.type.is_record()) features.add(Feature::kStructParameters);
      break;
    case Storage::kDevice:
    case Storage::kBuffer:
    case Storage::kRow: break;
  }
}

// The loops and switches that a plain `break` and a plain `continue` would act on.
struct Innermost {
  std::string_view breakable;
  std::string_view loop;
  std::string_view lambda;
};

bool needs_goto(const Jump& jump, const Innermost& innermost) {
  if (jump.kind == Jump::Kind::kContinue) return jump.label != innermost.loop;
  return jump.label != innermost.breakable && jump.label != innermost.lambda;
}

void add_block(const Block& block, const Function& function, const Innermost& outer, FeatureSet& features) {
  for (const Stmt& stmt : block) {
    Innermost inner = outer;
    std::visit(Overloaded{
                   [](const Assign&) {},
                   [](const Evaluate&) {},
                   [&](const If&) { features.add(Feature::kBranches); },
                   [&](const Loop& loop) {
                     features.add(Feature::kLoops);
                     if (loop.form == Loop::Form::kGoto) features.add(Feature::kGoto);
                     if (loop.unroll) features.add(Feature::kUnroll);
                     inner.breakable = inner.loop = loop.label;
                   },
                   [&](const Switch& selection) {
                     features.add(Feature::kSwitch);
                     inner.breakable = selection.label;
                   },
                   [&](const Scope& scope) {
                     features.add(scope.is_lambda ? Feature::kLambdas : Feature::kGoto);
                     if (scope.is_lambda) inner.lambda = scope.label;
                   },
                   [&](const Jump& jump) {
                     if (needs_goto(jump, outer)) features.add(Feature::kGoto);
                   },
                   [&](const Return&) {
                     if (&stmt != &function.body.back()) features.add(Feature::kReturns);
                   },
                   [&](const Intrinsic& intrinsic) { features.add(features_of(*intrinsic.row)); },
                   [&](const ChildLaunch&) { features.add(Feature::kChildLaunches); },

               },
               stmt.node);
    for_each_operand(stmt, [&](const Expr& expr, Use) { features.add(features_of(expr)); });
    for_each_body(stmt, [&](const Block& body) { add_block(body, function, inner, features); });
  }
}

void add_function(const Program& program, const Function& function, FeatureSet& features) {
  if (function.result) add_type(*function.result, features);
  if (&function != &program.kernel) features.add(function.is_child ? Feature::kChildLaunches : Feature::kFunctions);
  if (function.is_template) features.add(Feature::kTemplates);
  for (const Variable& parameter : function.parameters) add_variable(parameter, features);
  for (const Variable& local : function.locals) add_variable(local, features);
  add_block(function.body, function, {}, features);
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    if (expr.is_call() && (expr.name == function.name || expr.other_name == function.name)) {
      features.add(Feature::kRecursion);
    }
  });
}

}  // namespace

FeatureSet features_of(Scalar type) {
  FeatureSet features;
  if (is_float(type)) {
    features.add(type == Scalar::kF32 ? Feature::kFloat : Feature::kDouble);
  } else if (is_integer(type) && bits_of(type) != 32) {
    features.add(bits_of(type) < 32 ? Feature::kNarrow : Feature::kInt64);
  }
  return features;
}

FeatureSet features_of(const Expr& expr) {
  FeatureSet features;
  add_type(expr.type, features);
  if (expr.kind == Expr::Kind::kApply) features.add(features_of(*expr.op));
  if (expr.kind == Expr::Kind::kByte) features.add(Feature::kByteViews);
  if (expr.kind == Expr::Kind::kCallEither) features.add(Feature::kFunctionPointers);
  if (expr.kind == Expr::Kind::kSpace) features.add(find_named(kSpaceOps, expr.name)->feature);
  for (const Expr& operand : expr.operands) features.add(features_of(operand));
  return features;
}

FeatureSet features_of(const Program& program) {
  FeatureSet features;
  features.add(Feature::kCore);
  const Shape& shape = program.shape;
  if (shape.block[0] != shape.block_size() || shape.block_size() % 32 != 0) features.add(Feature::kBlockShapes);
  if (program.resident_blocks > 0 || program.max_registers > 0) features.add(Feature::kRegisters);
  if (shape.cluster > 1) features.add(Feature::kDistributedShared);
  if (program.returns_before_barriers) features.add(Feature::kReturnBeforeBarrier);
  for (const Spelling spelling : program.spellings) features.add(info(spelling).feature);
  for (const Record& record : program.records) add_record(record, features);
  for (const Variable& global : program.globals) add_variable(global, features);
  for_each_function(program, [&](const Function& function) { add_function(program, function, features); });
  return features;
}

bool is_spelled_with(const Program& program, Feature feature) {
  return std::ranges::any_of(program.spellings, [&](Spelling spelling) { return info(spelling).feature == feature; });
}

size_t count_spelled(const Program& program, std::span<const Spelling> spellings) {
  return std::ranges::count_if(spellings, [&](Spelling spelling) { return program.is_spelled(spelling); });
}

bool calls_indirectly(const Program& program) {
  bool found = !program.functions.empty() &&
               (program.is_spelled(Spelling::kVirtualCalls) || program.is_spelled(Spelling::kMethodPointers));
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body,
                  [&](const Expr& expr, Use) { found |= expr.kind == Expr::Kind::kCallEither; });
  });
  return found;
}

bool has_children(const Program& program) { return std::ranges::any_of(program.functions, &Function::is_child); }

int register_cap_of(const Program& program) { return has_children(program) ? program.max_registers : 0; }

Target needs_of(const Program& program) {
  Target needs = program.max_registers > 0 ? kMaxRegistersNeeds : Target{};
  if (has_children(program)) needs = kChildLaunchNeeds;
  if (is_spelled_with(program, Feature::kLibraries)) needs.raise_to(kLibraryNeeds);
  if (program.shape.cluster > 1) needs.raise_to(kClusterNeeds);
  if (std::ranges::any_of(program.globals, &Variable::is_grid_constant)) needs.raise_to(kGridConstantNeeds);
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { needs.raise_to(intrinsic.row->needs); });
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.kind == Expr::Kind::kApply) needs.raise_to(expr.op->needs);
      if (expr.kind == Expr::Kind::kSpace) needs.raise_to(find_named(kSpaceOps, expr.name)->needs);
    });
  });
  return needs;
}

}  // namespace warpdiff
