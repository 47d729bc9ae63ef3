#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "generator/ir/scalar.h"

// Scalars as text, without their type.
namespace warpdiff::text {

// Reads back as exactly these bits.
std::string print_number(Scalar type, Word bits);

// Nothing if the text is malformed or outside the type's range.
std::optional<Word> parse_number(Scalar type, std::string_view text);

}  // namespace warpdiff::text
