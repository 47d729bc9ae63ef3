#include "generator/interp/stack_use.h"

#include <algorithm>

#include "generator/emit/spelled_expressions.h"
#include "generator/emit/spelled_statements.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/launch/launch.h"

namespace warpdiff::interp {
namespace {

constexpr size_t kFrameOverhead = 256;  // Saved registers, spilled temporaries and the frames of helpers.
constexpr size_t kScalarSlot = 8;
// Where the driver works the size out. Far below what a GPU allows, since it reserves this for every resident thread.
constexpr size_t kLargestKnownStack = size_t{64} * 1024;

// Where spellings add frames: a wrapper's, and the hidden pointers and padding of a class.
constexpr size_t kWrapperOverhead = 128;
// Under -G, a frame that passes a struct on takes up to four times its size, and a wrapper has two.
constexpr size_t kCopiesInAWrapper = 8;
constexpr size_t kHiddenBytesAField = 48;
constexpr std::array kLambdaSpellings = {Spelling::kIfConstexpr, Spelling::kTemplateUnrolling, Spelling::kRangeFor,
                                         Spelling::kBindings};

size_t slot_bytes(const Program& program, const Type& type) {
  const bool has_grown = !type.record.empty() && count_spelled(program, kLayoutSpellings) > 0;
  return std::max(size_of(program, type) + alignment_of(program, type) - 1, kScalarSlot) +
         (has_grown ? kHiddenBytesAField * leaves_of(program, type).size() : 0);
}

// The variables and temporary records of one function.
struct OwnBytes {
  size_t scalars = 0;
  size_t aggregates = 0;

  void add(const Program& program, const Type& type) {
    (type.is_array() || type.is_record() ? aggregates : scalars) += slot_bytes(program, type);
  }
};

template <typename Visit>
void for_each_call(const Program& program, const Function& function, Visit visit) {
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    if (expr.is_call()) visit(expr);
  });
}

OwnBytes own_bytes(const Program& program, const Function& function) {
  OwnBytes bytes;
  for (const Variable& local : function.locals) {
    bytes.add(program, local.type);
    bytes.aggregates += local.alignment;
  }
  for (const Variable& parameter : function.parameters) {
    bytes.add(program, parameter.storage == Storage::kReference ? Type{Scalar::kU64} : parameter.type);
  }
  for_each_call(program, function, [&](const Expr& call) {
    if (call.type.is_record()) bytes.add(program, call.type);
    for (size_t position = 0; position < call.operands.size(); ++position) {
      const Type& type = call.operands[position].type;
      if (type.is_record() && use_of(program, call, position) == Use::kValue) bytes.add(program, type);
    }
  });
  if (&function != &program.kernel) return bytes;
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kArgument) bytes.add(program, global.type);
  }
  return bytes;
}

// What the program's spellings add to a frame: the wrappers of its call, and closures that refer to its variables.
size_t spelled_bytes(const Program& program, const Function& function, const OwnBytes& own) {
  size_t passed = function.result ? slot_bytes(program, *function.result) : 0;
  for (const Variable& parameter : function.parameters) {
    passed += parameter.storage == Storage::kReference ? kScalarSlot : slot_bytes(program, parameter.type);
  }
  const size_t wrappers =
      count_spelled(program, kCallSpellings) + (program.is_spelled(Spelling::kGenericLambdas) ? 1 : 0) +
      (program.is_spelled(Spelling::kPacks) ? function.parameters.size() / 2 : 0);  // A constructor for each.
  return (&function == &program.kernel ? 0 : wrappers * (kWrapperOverhead + kCopiesInAWrapper * passed)) +
         count_spelled(program, kLambdaSpellings) * (kWrapperOverhead + own.scalars);
}

// Under -G, each object that a spelling makes for one operation or assignment has a slot of its own.
size_t temporary_bytes(const Program& program, const Function& function) {
  constexpr size_t kBytesEach = 48;
  size_t count = 0;
  for_each_expr(program, function.body, [&](const Expr& expr, Use) {
    const auto spelled = expr.kind == Expr::Kind::kApply ? emitter::spelled_operation(program, expr) : std::nullopt;
    count += spelled && spelled->makes_objects ? 1 : 0;
  });
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    const auto* assign = std::get_if<Assign>(&stmt.node);
    count += assign != nullptr && emitter::is_moved(program, *assign) ? 1 : 0;
  });
  return kBytesEach * count;
}

bool has_unknown_depth(const Program& program) {
  bool unknown = calls_indirectly(program);
  for_each_function(program, [&](const Function& function) {
    for_each_call(program, function, [&](const Expr& call) { unknown = unknown || call.name == function.name; });
  });
  return unknown;
}

// An inlined callee's aggregates are in its caller's frame, once for each call and whether or not that is reached.
size_t inlined_bytes(const Program& program, const Function& caller, const std::vector<size_t>& earlier_aggregates) {
  size_t bytes = 0;
  for_each_call(program, caller, [&](const Expr& call) {
    for (size_t callee = 0; callee < earlier_aggregates.size(); ++callee) {
      const Function& function = program.functions[callee];
      const bool is_called = function.name == call.name || function.name == call.other_name;
      if (is_called && function.inlining != Inlining::kNever) bytes += earlier_aggregates[callee];
    }
  });
  return std::min(bytes, kLargestKnownStack);
}

}  // namespace

StackUse stack_use_of(const Program& program) {
  // Nothing promises that the driver makes room for a grid that it does not launch itself.
  const bool is_fixed = has_unknown_depth(program) || has_children(program);
  StackUse use = {.limit = is_fixed ? kStackBytes : kLargestKnownStack};
  std::vector<size_t> aggregates;
  for_each_function(program, [&](const Function& function) {
    OwnBytes own = own_bytes(program, function);
    if (is_fixed) own.aggregates += temporary_bytes(program, function);

    const size_t inlined = is_fixed ? inlined_bytes(program, function, aggregates) : 0;
    aggregates.push_back(own.aggregates + inlined);
    use.frame_bytes.push_back(kFrameOverhead + own.scalars + aggregates.back() + spelled_bytes(program, function, own));
  });
  return use;
}

}  // namespace warpdiff::interp
