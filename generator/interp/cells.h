#pragma once

#include <cstdint>
#include <vector>

#include "generator/ir/program.h"

// The interpreter keeps each scalar, bit-field and pointer in a cell of its own, in declaration order.
namespace warpdiff::interp {

// A union is two cells whatever its members: the value, and then the number of the active member.
inline constexpr uint32_t kActiveMemberCell = 1;

uint64_t cell_count(const Program& program, const Type& type);

// Where the member starts within its record.
uint32_t first_cell(const Program& program, const Record& record, const Field& field);

// For each cell, the first cell of its memory location: adjacent bit-fields share one.
std::vector<uint32_t> locations_of(const Program& program, const Type& type);

}  // namespace warpdiff::interp
