#pragma once

#include <fmt/format.h>

#include "generator/interp/invocation.h"
#include "generator/ir/intrinsic.h"
#include "generator/ir/limits.h"

// What the files of the table of intrinsics share. Everything else reads the table through ir/intrinsic.h.
namespace warpdiff::intrinsics {

using Table = std::vector<IntrinsicRow>;
using Row = IntrinsicRow;
using interp::Access;
using interp::Invocation;
using interp::kLanesInWarp;
using interp::Lane;
using interp::Region;
using enum Scalar;

void add_barriers(Table& table);
void add_collectives(Table& table);
void add_atomics(Table& table);
void add_raw_atomics(Table& table);
void add_hints(Table& table);
void add_loads_and_stores(Table& table);
void add_signals(Table& table);
void add_async_copies(Table& table);
void add_mbarriers(Table& table);
void add_bulk_copies(Table& table);
void add_matrix_moves(Table& table);
void add_matrix_products(Table& table);

inline constexpr Spaces kShared = only(Space::kShared);
inline constexpr Spaces kGlobal = only(Space::kGlobal);
inline constexpr Spaces kSharedOrGlobal = kShared | kGlobal;
inline constexpr Target kSm70 = {.arch = 70};
inline constexpr Target kSm80 = {.arch = 80};
inline constexpr Target kSm90 = {.arch = 90};

inline constexpr std::string_view kWithoutHint = "the same copy without the hint";

constexpr Parameter value_of(Scalar type, Domain domain = {}) { return {.value = {type, domain}}; }
constexpr Parameter literal(int64_t low, int64_t high) {
  return value_of(kU32, {Domain::Kind::kRange, low, high, true});
}
// Memory that is aligned to its size.
constexpr Parameter reading(Spaces spaces, uint32_t bytes) {
  return {.kind = Parameter::Kind::kMemory, .spaces = spaces, .reads = true, .bytes = bytes, .alignment = bytes};
}
constexpr Parameter writing(Spaces spaces, uint32_t bytes) {
  return {.kind = Parameter::Kind::kMemory, .spaces = spaces, .writes = true, .bytes = bytes, .alignment = bytes};
}
constexpr Parameter updating(Spaces spaces, uint32_t bytes) {
  Parameter memory = writing(spaces, bytes);
  memory.reads = true;
  return memory;
}
constexpr Parameter typed(Parameter memory, Scalar type) {
  memory.is_typed = true;
  memory.value = {type};
  return memory;
}
inline constexpr Parameter kPolicy = {.kind = Parameter::Kind::kPolicy, .value = {kU64}};
inline constexpr Parameter kMbarrier = typed(updating(kShared, 8), kU64);
inline constexpr Parameter kRank = value_of(kU32, Domain::range(0, kMaxClusterSize - 1));

// Adds the row, with the effects of its memory operands. The reference lasts until the next row is added.
Row& add(Table& table, Row row);
// The same for a row that calls a helper with that body. There the operands are p0, p1... and the results r0, r1...
Row& add_with_helper(Table& table, Row row, const std::vector<std::string>& body);
// The same where the body is one asm statement.
Row& add_asm(Table& table, Row row, std::string_view text);
// In `text`, $r0 stands for a result and $0 for an operand. $r* are all results and $2..5 several operands, in braces
// unless there is just one. An address is 32 bits wide if it can only lie in shared memory.
std::string asm_statement(const Row& row, std::string_view text);
// The same row for the lane that elect.sync picks from a whole warp, whose operands must agree.
void add_elected(Table& table, const Row& row);

// "@ld_global_nc" from "ld.global.nc".
std::string name_for(std::string_view opcode);
// Adds what a row needs to take a cache policy as its last operand. Gives the text that follows its other operands.
std::string take_policy(Row& row);
// Before an instruction on another block's shared memory: `name` is then the address in the block of rank `rank`.
std::string map_to_block(std::string_view name, size_t address, size_t rank);

using Bytes32 = std::array<uint8_t, 32>;
// The little-endian number in so many bytes from `first` on.
Word word_at(std::span<const uint8_t> bytes, size_t first, size_t count);
void put_word(std::span<uint8_t> bytes, size_t first, size_t count, Word word);

}  // namespace warpdiff::intrinsics
