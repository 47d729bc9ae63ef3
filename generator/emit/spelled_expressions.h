#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generator/emit/emit.h"
#include "generator/ir/program.h"

// What the program's spellings make of operations and calls.
namespace warpdiff::emitter {

struct SpelledOperation {
  std::string pattern;  // $0, $1... are the operands.
  std::vector<const Expr*> operands;
  bool makes_objects = false;  // Temporaries, which take room on the stack.
};

// Nothing if the operation is written as its row says.
std::optional<SpelledOperation> spelled_operation(const Program& program, const Expr& application);

// What stands before the arguments of a direct call.
std::string spelled_callee(const Program& program, const Function& callee, ModuleSlot slot);

}  // namespace warpdiff::emitter
