#pragma once

#include <string>

#include "generator/emit/emit.h"
#include "generator/emit/mentions.h"

namespace warpdiff::emitter {

// A function of a program in a module.
struct FunctionInModule {
  const Program& program;
  const Function& function;
  const Mentions& mentions;
  ModuleSlot slot;
};

// The function's statements, one level deep. They declare the locals that `is_declared_by_statement` picks.
std::string emit_statements(const FunctionInModule& site);
bool is_declared_by_statement(const Mention& mention);

// "volatile unsigned", without the extents.
std::string qualified_type(const Program& program, const Variable& variable, ModuleSlot slot);

}  // namespace warpdiff::emitter
