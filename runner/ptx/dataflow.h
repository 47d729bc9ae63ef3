#pragma once

#include <functional>
#include <map>
#include <set>

#include "runner/ptx/listing.h"

// What PTX instructions read and write. A name is taken for one register throughout its function.
namespace warpdiff {

using PtxNames = std::set<std::string, std::less<>>;
using PtxBody = std::span<const PtxStatement>;

inline PtxBody body_of(const PtxListing& listing, const PtxFunction& function) {
  return PtxBody(listing).subspan(function.head + 1, function.end - function.head - 1);
}

// The names in an operand, without its numbers.
std::vector<std::string> names_in(std::string_view operand);

// The carry flag counts as a register in both.
std::vector<std::string> names_written_by(const PtxStatement& instruction);
std::vector<std::string> names_read_by(const PtxStatement& instruction);

// Whether it matters even if nothing reads its results.
bool has_effect(const PtxStatement& instruction);
bool is_branch(const PtxStatement& statement);

struct PtxAccess {
  size_t operand = 0;
  std::string base;  // A register or a variable.
  int64_t offset = 0;
  bool reads = false;
  bool writes = false;
};

// One for each operand in brackets.
std::vector<PtxAccess> accesses_of(const PtxStatement& instruction);

// 32 for "u32" or "f16x2", 1 for "pred", and 0 if it is no type.
int bits_of_ptx_type(std::string_view type);
// Those among the parts of its opcode, in order.
std::vector<std::string_view> types_of(const PtxStatement& instruction);
// What a load or a store moves.
size_t bytes_moved_by(const PtxStatement& instruction);

// The registers that a function declares.
class PtxRegisters {
 public:
  explicit PtxRegisters(PtxBody body);

  // Such as "b32". Empty for any other name.
  [[nodiscard]] std::string_view type_of(std::string_view name) const;
  [[nodiscard]] int bits_of(std::string_view name) const { return bits_of_ptx_type(type_of(name)); }

 private:
  std::map<std::string, std::string, std::less<>> types_;  // By name, or by what comes before the numbers.
};

// Adds the results of each instruction that `passes` something on from one of the names, until there are no more.
PtxNames flowing_from(PtxBody body, PtxNames names, const std::function<bool(const PtxStatement&)>& passes);
// The names, and all that their values are computed from.
PtxNames flowing_into(PtxBody body, PtxNames names);

// The registers that may be read before they are written.
PtxNames read_before_written(PtxBody body);

}  // namespace warpdiff
