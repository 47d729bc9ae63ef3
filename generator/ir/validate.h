#pragma once

#include <optional>
#include <string>

#include "generator/ir/program.h"

namespace warpdiff {

struct Problem {
  std::string message;
  const Stmt* statement = nullptr;           // Where, if it is in a statement.
  const std::string* declaration = nullptr;  // Else the name of what it is in. With neither, it is in the launch.
  bool operator==(const Problem&) const = default;
};

// The first static rule that the program breaks. Every compiler must accept the CUDA of a program that breaks none.
std::optional<Problem> validate(const Program& program);

}  // namespace warpdiff
