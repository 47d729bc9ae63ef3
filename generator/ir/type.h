#pragma once

#include <string>
#include <vector>

#include "generator/ir/scalar.h"

namespace warpdiff {

enum class Pointer : uint8_t { kNone, kMutable, kConst };

// A scalar or a record; or a pointer to one; or an array of any of those.
struct Type {
  Scalar scalar = Scalar::kU32;  // Stays at its default for a record.
  std::string record = {};
  Pointer pointer = Pointer::kNone;
  std::vector<uint32_t> extents = {};  // Outermost first; two at most.

  [[nodiscard]] bool is_array() const { return !extents.empty(); }
  [[nodiscard]] bool is_pointer() const { return !is_array() && pointer != Pointer::kNone; }
  [[nodiscard]] bool is_record() const { return !is_array() && !is_pointer() && !record.empty(); }
  [[nodiscard]] bool is_scalar() const { return !is_array() && !is_pointer() && record.empty(); }

  // What indexing an array or a pointer gives.
  [[nodiscard]] Type element() const {
    Type result = *this;
    if (is_array()) {
      result.extents.erase(result.extents.begin());
    } else {
      result.pointer = Pointer::kNone;
    }
    return result;
  }

  bool operator==(const Type&) const = default;
};

struct Field {
  std::string name;
  Type type;
  int bit_width = 0;  // A bit-field if positive: stores truncate, and loads extend by the type's sign.
  bool operator==(const Field&) const = default;
};

struct Record {
  enum class Kind : uint8_t {
    kStruct,
    kUnion,   // Of integer scalars. Assigning to a member leaves the others unreadable.
    kVector,  // CUDA's own, such as uint4: 2, 3 or 4 fields x, y, z, w of one scalar type.
    kClass,   // A struct with a member-wise copy constructor and a destructor, neither of them observable.
  };
  std::string name;
  Kind kind = Kind::kStruct;
  std::vector<Field> fields = {};  // May be empty. Names only earlier records.
  int alignment = 0;               // alignas, if positive.
  bool operator==(const Record&) const = default;
};

}  // namespace warpdiff
