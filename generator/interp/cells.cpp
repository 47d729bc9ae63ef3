#include "generator/interp/cells.h"

#include "generator/ir/layout.h"

namespace warpdiff::interp {
namespace {

void append_locations(const Program& program, const Type& type, std::vector<uint32_t>& locations) {
  const Record* record = record_of(program, type);
  if (record == nullptr || record->kind == Record::Kind::kUnion) {
    for (uint64_t left = cell_count(program, type); left > 0; --left) locations.push_back(locations.size());
    return;
  }
  for (size_t left = element_count(type); left > 0; --left) {
    bool after_bit_field = false;
    for (const Field& field : record->fields) {
      if (after_bit_field && field.bit_width > 0) {
        locations.push_back(locations.back());
      } else {
        append_locations(program, field.type, locations);
      }
      after_bit_field = field.bit_width > 0;
    }
  }
}

}  // namespace

uint64_t cell_count(const Program& program, const Type& type) {
  const Record* record = record_of(program, type);
  if (record == nullptr) return element_count(type);
  if (record->fields.empty()) return 0;
  if (record->kind == Record::Kind::kUnion) return element_count(type) * (kActiveMemberCell + 1);
  uint64_t cells = 0;
  for (const Field& field : record->fields) cells += cell_count(program, field.type);
  return element_count(type) * cells;
}

uint32_t first_cell(const Program& program, const Record& record, const Field& field) {
  if (record.kind == Record::Kind::kUnion) return 0;
  uint64_t cells = 0;
  for (const Field* earlier = record.fields.data(); earlier != &field; ++earlier) {
    cells += cell_count(program, earlier->type);
  }
  return static_cast<uint32_t>(cells);
}

std::vector<uint32_t> locations_of(const Program& program, const Type& type) {
  std::vector<uint32_t> locations;
  append_locations(program, type, locations);
  return locations;
}

}  // namespace warpdiff::interp
