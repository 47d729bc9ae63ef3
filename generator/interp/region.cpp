#include "generator/interp/region.h"

#include <cstring>

namespace warpdiff::interp {
namespace {

// visit(cell, first byte in it, first byte in the region, count) for the region's share of each cell.
template <typename Visit>
void for_each_share(const Region& region, Visit visit) {
  uint32_t cell = region.address.cell;
  for (uint32_t done = 0, skipped = region.skipped_bytes; done < region.bytes; ++cell, skipped = 0) {
    const uint32_t count = std::min(region.cell_bytes - skipped, region.bytes - done);
    visit(cell, skipped, done, count);
    done += count;
  }
}

uint8_t* bytes_in(Word& word) { return reinterpret_cast<uint8_t*>(&word); }

}  // namespace

uint32_t Region::alignment() const {
  uint32_t bits = cell_bytes;
  for (const AlignedArray& array : object().aligned_arrays) {
    const uint32_t element = address.cell - array.first_cell;
    if (element < array.cells) bits = array.alignment | element * cell_bytes;
  }
  return 1U << std::countr_zero(bits | skipped_bytes);
}

Region Region::first(uint32_t length) const {
  Region part = *this;
  part.bytes = length;
  if (part.cells() > address.reach) refuse(lane, "access past the end of the array", where);
  return part;
}

void Region::read(Thread thread, Access access, std::span<uint8_t> into) const {
  for_each_share(*this, [&](uint32_t cell, uint32_t skipped, uint32_t done, uint32_t count) {
    std::memcpy(&into[done], bytes_in(memory->initialised_cell(object(), cell, lane, thread, access, where)) + skipped,
                count);
  });
}

void Region::write(Thread thread, Access access, std::span<const uint8_t> from) const {
  for_each_share(*this, [&](uint32_t cell, uint32_t, uint32_t, uint32_t count) {
    count == cell_bytes ? memory->written_cell(object(), cell, lane, thread, access, where) = 0
                        : memory->initialised_cell(object(), cell, lane, thread, access, where);
  });
  overwrite(from);
}

void Region::overwrite(std::span<const uint8_t> from) const {
  const Object& holder = object();
  for_each_share(*this, [&](uint32_t cell, uint32_t skipped, uint32_t done, uint32_t count) {
    std::memcpy(bytes_in(holder.words[holder.index(cell, lane)]) + skipped, &from[done], count);
  });
}

void Region::require_unraced(Thread thread, Access access) const {
  for_each_history([&](const History& history) {
    if (!memory->races().permits(history, object().space == Space::kGlobal, thread, access))
      refuse(lane, "race", where);
  });
}

}  // namespace warpdiff::interp
