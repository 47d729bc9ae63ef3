#pragma once

#include <span>

#include "generator/interp/memory.h"

namespace warpdiff::interp {

// The bytes that one lane's memory operand covers, within one scalar or one array of them. Each access is checked
// for races, whole cell by whole cell.
struct Region {
  Memory* memory;  // Of the block in which it lies.
  Address address;
  Lane lane;
  const Expr* where;
  uint32_t cell_bytes;
  uint32_t skipped_bytes = 0;  // Of the first cell.
  uint32_t bytes = 0;

  [[nodiscard]] const Object& object() const { return memory->object(address); }
  [[nodiscard]] uint32_t cells() const { return (skipped_bytes + bytes + cell_bytes - 1) / cell_bytes; }
  // What its address is sure to be a multiple of.
  [[nodiscard]] uint32_t alignment() const;
  // The same start with another length.
  [[nodiscard]] Region first(uint32_t length) const;

  void read(Thread thread, Access access, std::span<uint8_t> into) const;
  void write(Thread thread, Access access, std::span<const uint8_t> from) const;
  // Changes what `access` has just read.
  void overwrite(std::span<const uint8_t> from) const;
  // Without recording anything.
  void require_unraced(Thread thread, Access access) const;
  [[nodiscard]] Word peek() const { return object().words[object().index(address.cell, lane)]; }

  template <typename Visit>
  void for_each_history(Visit visit) const {
    const Object& holder = object();
    for (uint32_t cell = 0; holder.histories != nullptr && cell < cells(); ++cell) {
      visit(holder.histories[holder.locations[address.cell + cell]]);
    }
  }
};

}  // namespace warpdiff::interp
