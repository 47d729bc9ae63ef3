#pragma once

#include <functional>
#include <string>

#include "generator/ir/program.h"

// Walks over names, in source order. A visitor renames by changing what it is handed.
namespace warpdiff {

using NameVisitor = std::function<void(std::string&)>;

// Loop counters too.
void for_each_variable_name(Block& block, const NameVisitor& visit);
void for_each_callee_name(Block& block, const NameVisitor& visit);
// The labels that its statements declare and jump to. A statement without a label gets none.
void for_each_label(Block& block, const NameVisitor& visit);

// Variables and functions, wherever they are declared and used.
void for_each_name(Program& program, const NameVisitor& visit);

}  // namespace warpdiff
