#include "generator/emit/classes.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/ir/usage.h"

namespace warpdiff::emitter {
namespace {

constexpr int kPointerAlignment = 8;
constexpr int kMemberAlignment = 16;
constexpr std::array kUnnamedBitFields = {" int : 3;", " long long : 0;", " char : 5;", " long long : 37;",
                                          " short : 9;"};

bool leads_to(const Program& program, const Type& type, const Record& wanted) {
  if (type.record.empty() || type.record == wanted.name) return !type.record.empty();
  return std::ranges::any_of(find_named(program.records, type.record)->fields,
                             [&](const Field& field) { return leads_to(program, field.type, wanted); });
}

// The host fills globals, and CUDA forbids constructors in them and virtual parts in a kernel's parameters.
bool is_seen_from_outside(const Program& program, const Record& record) {
  const auto holds_it = [&](const Variable& variable) { return leads_to(program, variable.type, record); };
  return std::ranges::any_of(program.globals, holds_it) || std::ranges::any_of(program.functions, [&](const auto& one) {
           return one.is_child && std::ranges::any_of(one.parameters, holds_it);
         });
}

std::string take_first(std::vector<std::string>& members) {
  if (members.empty()) return "";
  std::string first = std::move(members.front());
  members.erase(members.begin());
  return first;
}

}  // namespace

bool is_laid_out_anew(const Program& program, const Record& record) {
  return count_spelled(program, kLayoutSpellings) > 0 &&
         (record.kind == Record::Kind::kStruct || record.kind == Record::Kind::kClass) &&
         (is_spelled_with(program, Feature::kCpp20) ||  // Before that, a bit-field cannot have an initialiser.
          std::ranges::all_of(record.fields, [](const Field& field) { return field.bit_width == 0; })) &&
         !is_seen_from_outside(program, record);
}

int spelled_alignment(const Program& program, const Record& record) {
  const int needed = program.is_spelled(Spelling::kAlignedMembers) ? kMemberAlignment : kPointerAlignment;
  return record.alignment < needed ? 0 : record.alignment;
}

ClassParts class_parts(const Program& program, const Record& record, const std::string& name,
                       std::vector<std::string> fields) {
  for (size_t index = 0; index < fields.size(); ++index) {
    // A copy reads such a class member by member, so none may be left unset.
    std::string member = fields[index] + " {};";
    const Field& field = record.fields[index];
    // Unlike alignas, the attribute may ask for less than the type has.
    if (program.is_spelled(Spelling::kAlignedMembers) && field.bit_width == 0 && index % 3 == 1)
      member = fmt::format("__attribute__((aligned({}))) {}", kMemberAlignment, member);
    if (program.is_spelled(Spelling::kAnonymousUnions) && field.type.record.empty())
      member = fmt::format("union {{ {} char other{}[3]; }};", member, index);
    if (program.is_spelled(Spelling::kEmptyMembers)) {
      // A struct then lends its padding to the next member.
      member = field.type.is_record()
                   ? "[[no_unique_address]] " + member
                   : fmt::format("{} [[no_unique_address]] cpp::Empty<{}> empty{};", member, index / 2, index);
    }
    if (program.is_spelled(Spelling::kUnnamedBits))
      member += kUnnamedBitFields[(index + static_cast<size_t>(field.type.scalar)) % kUnnamedBitFields.size()];
    fields[index] = ' ' + member;
  }
  if (program.is_spelled(Spelling::kPolymorphic))
    fields.emplace_back(" __device__ virtual int kind() const { return 1; }");

  ClassParts parts;
  std::vector<std::string> bases;
  const auto add_base = [&](std::string_view role, const std::string& own_bases, const std::string& members) {
    parts.before += fmt::format("struct {}_{}{} {{{} }};\n", name, role, own_bases, members);
    return fmt::format("{}_{}", name, role);
  };
  if (program.is_spelled(Spelling::kVirtualBases)) {
    const std::string shared_root = " : virtual " + add_base("root", "", take_first(fields));
    bases.push_back(add_base("left", shared_root, take_first(fields)));
    bases.push_back(add_base("right", shared_root, ""));
  }
  if (program.is_spelled(Spelling::kBases)) {
    bases.push_back(add_base("tag", "", ""));
    while (fields.size() > 1) bases.push_back(add_base(fmt::format("part{}", bases.size()), "", take_first(fields)));
  }
  if (!bases.empty()) parts.bases = fmt::format(" : {}", fmt::join(bases, ", "));
  parts.members = fmt::to_string(fmt::join(fields, ""));
  return parts;
}

bool is_reached_by_pointer(const Program& program, const Expr& field) {
  if (!program.is_spelled(Spelling::kFieldPointers)) return false;
  const Record& record = *find_named(program.records, field.operands[0].type.record);
  // Only a plain member access makes a member of a union the active one.
  const bool is_in_union = record.kind == Record::Kind::kUnion ||
                           (program.is_spelled(Spelling::kAnonymousUnions) && is_laid_out_anew(program, record));
  return !is_in_union && find_named(record.fields, field.name)->bit_width == 0;
}

}  // namespace warpdiff::emitter
