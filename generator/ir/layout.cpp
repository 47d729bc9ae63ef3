#include "generator/ir/layout.h"

#include <algorithm>

namespace warpdiff {
namespace {

constexpr size_t kPointerBytes = 8;
constexpr size_t kWidestVectorAlignment = 16;

struct Layout {
  size_t size = 0;
  size_t alignment = 1;
  std::vector<size_t> field_offsets = {};
};

// Of the type without its extents. A bit-field counts as a whole member.
Layout element_layout(const Program& program, const Type& type) {
  const Record* record = record_of(program, type);
  if (record == nullptr) {
    const size_t bytes = type.pointer == Pointer::kNone ? bytes_of(type.scalar) : kPointerBytes;
    return {bytes, bytes};
  }
  Layout layout = {.alignment = static_cast<size_t>(std::max(record->alignment, 1))};
  for (const Field& field : record->fields) {
    const Layout member = element_layout(program, field.type);
    const size_t offset = record->kind == Record::Kind::kUnion ? 0 : round_up(layout.size, member.alignment);
    layout.field_offsets.push_back(offset);
    layout.size = std::max(layout.size, offset + member.size * element_count(field.type));
    layout.alignment = std::max(layout.alignment, member.alignment);
  }
  if (record->kind == Record::Kind::kVector && record->fields.size() != 3) {
    layout.alignment = std::min(layout.size, kWidestVectorAlignment);
  }
  layout.size = round_up(std::max<size_t>(layout.size, 1), layout.alignment);
  return layout;
}

void append_leaves(const Program& program, const Type& type, size_t offset, std::vector<Leaf>& leaves) {
  const Layout layout = element_layout(program, type);
  const Record* record = record_of(program, type);
  for (size_t left = element_count(type); left > 0; --left, offset += layout.size) {
    if (record == nullptr) {
      leaves.push_back({type.pointer == Pointer::kNone ? type.scalar : Scalar::kU64, offset});
      continue;
    }
    for (size_t field = 0; field < record->fields.size(); ++field) {
      append_leaves(program, record->fields[field].type, offset + layout.field_offsets[field], leaves);
    }
  }
}

}  // namespace

size_t element_count(const Type& type) {
  size_t count = 1;
  for (const uint32_t extent : type.extents) count *= extent;
  return count;
}

const Record* record_of(const Program& program, const Type& type) {
  return type.pointer == Pointer::kNone && !type.record.empty() ? find_named(program.records, type.record) : nullptr;
}

size_t size_of(const Program& program, const Type& type) {
  return element_layout(program, type).size * element_count(type);
}

size_t alignment_of(const Program& program, const Type& type) { return element_layout(program, type).alignment; }

std::vector<Leaf> leaves_of(const Program& program, const Type& type) {
  std::vector<Leaf> leaves;
  append_leaves(program, type, 0, leaves);
  return leaves;
}

size_t constant_bytes(const Program& program) {
  size_t bytes = 0;
  for (const Variable& global : program.globals) {
    if (global.storage != Storage::kConstant && global.storage != Storage::kHostConstant) continue;
    // The compiler chooses the order, so each table is charged the most padding that can precede it.
    bytes += size_of(program, global.type) + alignment_of(program, global.type) - 1;
  }
  return bytes;
}

size_t shared_bytes(const Program& program) {
  std::vector<size_t> sizes;
  size_t alignment = 1;
  for (const Variable& global : program.globals) {
    if (!is_shared(global.storage)) continue;
    sizes.push_back(size_of(program, global.type));
    const size_t least = global.storage == Storage::kDynamicShared ? kWidestVectorAlignment : 1;
    alignment = std::max({alignment, least, size_t{global.alignment}, alignment_of(program, global.type)});
  }
  // The compiler chooses the order, so any variable may be padded to the strictest alignment.
  size_t bytes = 0;
  for (const size_t size : sizes) bytes += round_up(size, alignment);
  return bytes;
}

}  // namespace warpdiff
