#pragma once

#include <string_view>
#include <unordered_map>

#include "generator/ir/program.h"

namespace warpdiff {

// find_variable in constant time. It points into the program.
using VariableTable = std::unordered_map<std::string_view, const Variable*>;
VariableTable variables_of(const Program& program, const Function& function);

// What the declarations say of a place.
struct PlaceTraits {
  const Variable* root = nullptr;  // Null through a pointer.
  bool is_read_only = false;
  bool is_volatile = false;
  bool is_bit_field = false;
  bool is_in_union = false;

  [[nodiscard]] bool is_addressable() const { return !is_volatile && !is_bit_field && !is_in_union; }
};

// For a well-typed place.
PlaceTraits traits_of(const Program& program, const VariableTable& variables, const Expr& place);

}  // namespace warpdiff
