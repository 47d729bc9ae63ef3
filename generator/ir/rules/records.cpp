#include <bit>
#include <unordered_set>

#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/ir/rules/rules.h"

namespace warpdiff::rules {
namespace {

// In the order of Scalar.
constexpr std::array<std::string_view, kScalars.size()> kVectorStems = {
    "", "char", "uchar", "short", "ushort", "int", "uint", "longlong", "ulonglong", "float", "double"};

void check_vector(const Record& record) {
  const size_t count = record.fields.size();
  require(count >= 2 && count <= 4 && record.alignment == 0, "a vector has 2, 3 or 4 fields and its own alignment");
  const Scalar scalar = record.fields[0].type.scalar;
  require(scalar != Scalar::kBool, "CUDA has no vector of bool");
  for (size_t index = 0; index < count; ++index) {
    const Field expected = {std::string(1, "xyzw"[index]), {scalar}};
    require(record.fields[index] == expected, "a vector's fields are x, y, z and w, of one scalar type");
  }
  const std::string name = std::string(kVectorStems[static_cast<size_t>(scalar)]) + std::to_string(count);
  require(record.name == name, "CUDA's name for this vector is '{}'", name);
}

void check_field(const Record& record, const Field& field) {
  const bool holds_integer = field.type.is_scalar() && is_integer(field.type.scalar);
  require(record.kind != Record::Kind::kUnion || (holds_integer && field.bit_width == 0),
          "a union holds only whole integers");
  if (field.bit_width == 0) return;
  require(holds_integer, "a bit-field is an integer");
  require(field.bit_width > 0 && field.bit_width <= bits_of(field.type.scalar), "'{}' can have from 1 to {} bits",
          field.name, bits_of(field.type.scalar));
}

void check_record(const Program& program, size_t index, CheckedPart& position) {
  const Record& record = program.records[index];
  require(record.fields.size() <= kMaxDeclarations, "a record has at most {} fields", kMaxDeclarations);
  std::unordered_set<std::string_view> names;
  size_t least_bytes = 0;
  size_t natural_alignment = 1;
  for (const Field& field : record.fields) {
    position.declaration = &field.name;
    check_name(field.name);
    require(names.insert(field.name).second, "field '{}' is declared twice", field.name);
    check_type(program, field.type, index);
    check_field(record, field);
    natural_alignment = std::max(natural_alignment, alignment_of(program, field.type));
    // Field by field, since sizing takes time in proportion to the size.
    least_bytes += size_of(program, field.type);
    require(least_bytes <= kMaxRecordBytes, "a record has at most {} bytes", kMaxRecordBytes);
  }
  position.declaration = &record.name;
  if (record.kind == Record::Kind::kVector) check_vector(record);
  const auto alignment = static_cast<size_t>(record.alignment);
  require(alignment == 0 ||
              (std::has_single_bit(alignment) && alignment >= natural_alignment && alignment <= kMaxAlignment),
          "the alignment of '{}' is a power of two from {} to {}", record.name, natural_alignment, kMaxAlignment);
  require(size_of(program, {.record = record.name}) <= kMaxRecordBytes, "a record has at most {} bytes",
          kMaxRecordBytes);
}

}  // namespace

void check_name(const std::string& name) {
  require(name.size() <= kMaxNameLength, "a name has at most {} characters", kMaxNameLength);
  require(is_identifier(name), "'{}' is not a name", name);
  require(!is_reserved(name), "'{}' is a reserved word", name);
}

void check_type(const Program& program, const Type& type, size_t visible_records) {
  if (!type.record.empty()) {
    const std::span<const Record> visible(program.records.data(), visible_records);
    require(find_named(visible, type.record) != nullptr, "unknown type '{}'", type.record);
    require(type.scalar == Type{}.scalar, "the record type '{}' also names a scalar", type.record);
  }
  require(type.extents.size() <= 2, "an array has at most two extents");
  size_t elements = 1;
  for (const uint32_t extent : type.extents) {
    elements *= extent;
    require(elements > 0 && elements <= kMaxElements, "an array has from 1 to {} elements", kMaxElements);
  }
}

void check_records(const Program& program, CheckedPart& position) {
  require(program.records.size() <= kMaxRecords, "a program has at most {} records", kMaxRecords);
  for (size_t index = 0; index < program.records.size(); ++index) {
    const Record& record = program.records[index];
    position.declaration = &record.name;
    check_name(record.name);
    require(find_named(program.records, record.name) == &record, "record '{}' is declared twice", record.name);
    check_record(program, index, position);
  }
}

}  // namespace warpdiff::rules
