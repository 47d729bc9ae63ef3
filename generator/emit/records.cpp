#include "generator/emit/records.h"

#include <fmt/format.h>

#include "generator/emit/classes.h"
#include "generator/emit/cuda_words.h"
#include "generator/launch/contents.h"

namespace warpdiff {
namespace {

constexpr size_t kLineWidth = 100;

std::string field_declaration(const Program& program, const Field& field, ModuleSlot slot) {
  const std::string width = field.bit_width > 0 ? fmt::format(" : {}", field.bit_width) : "";
  return fmt::format("{} {}{}{}", cuda_type(program, field.type, slot), cuda_name(field.name), cuda_extents(field.type),
                     width);
}

std::string field_copy(const Field& field) {
  constexpr std::array<std::string_view, 2> kIndices = {"at", "within"};
  std::string loops;
  std::string place = cuda_name(field.name);
  for (size_t axis = 0; axis < field.type.extents.size(); ++axis) {
    loops += fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) ", kIndices[axis], field.type.extents[axis]);
    place += fmt::format("[{}]", kIndices[axis]);
  }
  return fmt::format(" {0}{1} = other.{1};", loops, place);
}

// The empty constructor and destructor are what CUDA allows a shared or device variable to have.
std::string class_members(const Record& record, const std::string& name) {
  std::string copies;
  for (const Field& field : record.fields) copies += field_copy(field);
  return fmt::format(
      "\n  __device__ {0}() {{}}"
      "\n  __device__ {0}(const {0}& other) {{ *this = other; }}"
      "\n  __device__ {0}& operator=(const {0}& other) {{{1} return *this; }}"
      "\n  __device__ ~{0}() {{}}\n",
      name, copies);
}

std::string definition(const Program& program, const Record& record, ModuleSlot slot) {
  const std::string name = cuda_type(program, {.record = record.name}, slot);
  const bool is_class = record.kind == Record::Kind::kClass;
  std::vector<std::string> fields;
  fields.reserve(record.fields.size());
  for (const Field& field : record.fields) fields.push_back(field_declaration(program, field, slot));
  emitter::ClassParts parts;
  int alignment = record.alignment;
  if (emitter::is_laid_out_anew(program, record)) {
    parts = emitter::class_parts(program, record, name, std::move(fields));
    alignment = emitter::spelled_alignment(program, record);
  } else {
    for (const std::string& field : fields) parts.members += ' ' + field + ';';
  }
  std::string text = parts.before + (record.kind == Record::Kind::kUnion ? "union " : "struct ");
  if (alignment > 0) text += fmt::format("alignas({}) ", alignment);
  text += name + parts.bases + (is_class && !record.fields.empty() ? " {\n " : " {") + parts.members;
  if (is_class) return text + class_members(record, name) + "};\n";
  return text + (parts.members.empty() ? "};\n" : " };\n");
}

class Initialiser {
 public:
  Initialiser(const Program& program, const Variable& variable)
      : program_(program), values_(initial_values(program, variable)) {
    write(variable.type);
  }

  std::string text() && { return std::move(text_); }

 private:
  void separate(size_t position) {
    if (position == 0) return;
    const bool wraps = text_.size() - line_start_ > kLineWidth;
    if (wraps) line_start_ = text_.size();
    text_ += wraps ? ",\n  " : ", ";
  }

  void write(const Type& type) {
    if (type.is_scalar()) {
      text_ += cuda_initialiser(type.scalar, values_[next_++]);
      return;
    }
    const Record* record = type.is_array() ? nullptr : find_named(program_.records, type.record);
    const size_t count = record != nullptr ? record->fields.size() : type.extents[0];
    const Type element = type.element();
    text_ += '{';
    for (size_t position = 0; position < count; ++position) {
      separate(position);
      write(record != nullptr ? record->fields[position].type : element);
    }
    text_ += '}';
  }

  const Program& program_;
  std::vector<Word> values_;
  size_t next_ = 0;
  std::string text_;
  size_t line_start_ = 0;
};

}  // namespace

std::string emit_records(const Program& program, ModuleSlot slot) {
  std::string text;
  for (const Record& record : program.records) {
    if (record.kind != Record::Kind::kVector) text += definition(program, record, slot);
  }
  return text;
}

std::string emit_initialiser(const Program& program, const Variable& variable) {
  return Initialiser(program, variable).text();
}

}  // namespace warpdiff
