#pragma once

#include <string>
#include <string_view>

#include "generator/ir/program.h"

// The .wd form of a program.
namespace warpdiff {

inline constexpr int kTextVersion = 5;  // The newest.
inline constexpr size_t kMaxTextBytes = size_t{16} << 20;

std::string print(const Program& program);
std::string print(const Expr& expr);

// A valid program, or an InputError that starts with "file:line: ".
Program parse(std::string_view text, std::string_view file);

}  // namespace warpdiff
