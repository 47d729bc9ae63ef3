#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "generator/ir/scalar.h"

// The C++ of a table's row, in which $0, $1... stand for the operands.
namespace warpdiff::emitter {

// How loosely an expression may hold together, or does.
enum class Binding : uint8_t { kPostfix, kUnary, kLoose };

struct Code {
  std::string text;
  Binding binding = Binding::kPostfix;
};

// In parentheses if it is looser than `allowed`.
std::string fit(Code code, Binding allowed);

Code literal_code(std::string text);

// Gives the code for $N. Where the pattern casts $N to an integer type, that cast is left to it.
using OperandCode = std::function<Code(size_t position, std::optional<Scalar> cast)>;
Code fill_in(std::string_view pattern, const OperandCode& code_at);

// "$0 + $1" from "(short)($0 + $1)". Nothing unless the whole pattern is a cast to that type.
std::optional<std::string_view> inside_cast(std::string_view pattern, Scalar type);

}  // namespace warpdiff::emitter
