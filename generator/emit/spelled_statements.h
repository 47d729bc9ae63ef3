#pragma once

#include <optional>

#include "generator/ir/place.h"

// Which statements the program's spellings can take.
namespace warpdiff::emitter {

// No jump or return leaves it, so it can be a lambda's body.
bool is_self_contained(const Block& block);

// The trips of a loop that a template unrolls; nothing for any other.
std::optional<int> template_trips(const Program& program, const Loop& loop);

enum class AssignSpelling : uint8_t { kPlain, kBinding, kPipeline };
AssignSpelling spelling_of(const Program& program, const VariableTable& variables, const Assign& assign);

// Whether the value passes through a move-only class on its way.
bool is_moved(const Program& program, const Assign& assign);

}  // namespace warpdiff::emitter
